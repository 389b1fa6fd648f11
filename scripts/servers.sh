#!/bin/sh
# Unpacks Debian's sshd, Slurm and munge for `make test-remote`, and prints the folder.
# Nothing is installed: no service starts, and no key, user or configuration is made. apt works on
# lists of its own, so this needs no root.
set -eu

servers=$HOME/.local/share/fieldbench/servers/$(. /etc/os-release && echo "$ID-${VERSION_ID:-}")
packages="openssh-server openssh-client slurmctld slurmd slurm-client munge iproute2"

apt() {
    apt-get -qq -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache" \
        -o Debug::NoLocking=true -o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)" "$@"
}

if [ ! -d "$servers" ]; then
    command -v apt-get >/dev/null || {
        echo "servers: no apt-get here, so the tests of ssh and Slurm cannot get their servers" >&2
        exit 2
    }
    echo "servers: unpacking $packages into $servers" >&2
    mkdir -p "$(dirname "$servers")"
    work=$(mktemp -d "$servers.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    mkdir -p "$work/lists/partial" "$work/cache/archives/partial"
    apt update >&2 || true # some other source may be out of reach
    # This also fetches the libraries that they need and the system lacks.
    # shellcheck disable=SC2086
    apt install --download-only --reinstall --no-install-recommends --yes $packages >&2
    for package in "$work"/cache/archives/*.deb; do
        dpkg -x "$package" "$work/root"
    done
    mv "$work/root" "$servers"
fi
echo "$servers"
