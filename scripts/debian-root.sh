#!/bin/sh
# Runs a command on a clone of HEAD in a fresh Debian root, like the container of our workflow.
# Usage, as root: scripts/debian-root.sh FOLDER [COMMAND...]
# debootstrap makes the root in FOLDER; one that this script made before is used again.
# SUITE names the release (default trixie, Debian 13), and MIRROR where it comes from.
set -eu

[ $# -gt 0 ] || { echo "usage: $0 FOLDER [COMMAND...]" >&2; exit 2; }
[ "$(id -u)" = 0 ] || { echo "$0: debootstrap needs root" >&2; exit 2; }
root=$(realpath -m "$1")
shift
[ $# -gt 0 ] || set -- make bench test test-platforms
checkout=$(realpath "$(dirname "$0")/..")

if [ ! -e "$root/.fieldbench-root" ]; then
    [ -z "$(ls -A "$root" 2>/dev/null)" ] || { echo "$0: $root is not empty" >&2; exit 2; }
    command -v debootstrap >/dev/null || { echo "$0: sudo apt install debootstrap" >&2; exit 2; }
    debootstrap --variant=minbase --include=ca-certificates,git,make "${SUITE:-trixie}" "$root" \
        ${MIRROR:+"$MIRROR"} >/dev/null
    # The root trusts the same authorities as this machine, and starts no service that it installs.
    cp -R /usr/local/share/ca-certificates "$root/usr/local/share/" 2>/dev/null || true
    chroot "$root" update-ca-certificates >/dev/null
    printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
    chmod +x "$root/usr/sbin/policy-rc.d"
    touch "$root/.fieldbench-root"
fi

rm -rf "$root/src"
git clone --quiet --no-hardlinks "$checkout" "$root/src/fieldbench"
[ ! -d "$checkout/../shared" ] || cp -RH "$checkout/../shared" "$root/src/shared"

# The mounts belong to a namespace of their own, and so end with the command. The root is not entered
# by chroot, under which the kernel would refuse the namespaces of `make test-remote`.
# shellcheck disable=SC2016
exec unshare --mount --pid --fork --kill-child sh -euc '
    root=$1
    shift
    mount --bind "$root" "$root"
    mount -t proc proc "$root/proc"
    mount --rbind /dev "$root/dev"
    mount --rbind /sys "$root/sys"
    cd "$root"
    pivot_root . mnt
    umount --lazy /mnt
    exec /usr/bin/env -i -C /src/fieldbench HOME=/root LANG=C.UTF-8 \
        PATH=/usr/sbin:/usr/bin sh -c "\"\$@\"; exit" sh "$@"' sh "$root" "$@"
