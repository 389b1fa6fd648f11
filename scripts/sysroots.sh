#!/bin/sh
# Unpacks Debian's GMP for other architectures into the sysroots that configs/platforms.toml names.
# apt works on lists of its own here, so this needs no root and changes nothing in the system.
set -eu

sysroots=$HOME/.local/share/fieldbench/sysroots
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

apt_for() {
    architecture=$1
    shift
    apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
        -o Dir::State::Lists="$work/lists" -o Dir::State::Status=/dev/null \
        -o Dir::Cache="$work/cache" -o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)" "$@"
}

unpack_gmp() {
    apt_for "$1" update || true # some other source may lack the architecture
    (cd "$work" && apt_for "$1" download libgmp-dev) || return 1
    dpkg -x "$work"/libgmp-dev_*_"$1".deb "$work/$1" && mv "$work/$1" "$sysroots/$1"
}

command -v apt-get >/dev/null || {
    echo "sysroots: no apt-get here; see \"Libraries\" in docs/platforms.md" >&2
    exit 0
}
mkdir -p "$sysroots" "$work/lists/partial" "$work/cache"
for each in i386 arm64 mipsel; do
    [ ! -d "$sysroots/$each" ] || continue
    echo "sysroots: fetching GMP for $each" >&2
    unpack_gmp "$each" || echo "sysroots: no GMP for $each; that platform runs without it" >&2
done
