#!/bin/sh
# Runs a command where it may start an sshd and a Slurm cluster of its own: as an ordinary user named
# `tester`, on a network that holds only a loopback, and among processes that all end with it.
# The system's users, hosts and network are hidden from the command, and never changed.
set -eu

if [ "${1:-}" != --inside ]; then
    SERVERS=$("$(dirname "$0")/servers.sh")
    ISOLATED=$(mktemp -d)
    export SERVERS ISOLATED
    trap 'rm -rf "$ISOLATED"' EXIT
    isolate="unshare --user --map-user=1000 --map-group=1000 --keep-caps --net --mount --uts"
    isolate="$isolate --pid --fork --kill-child --mount-proc"
    $isolate true || {
        echo "isolated: this needs user namespaces; in a container, pass --privileged" >&2
        exit 2
    }
    $isolate "$0" --inside "$@"
    exit
fi
shift

mkdir "$ISOLATED/home"
printf 'root:x:0:0::/:/bin/false\ntester:x:1000:1000::%s:/bin/sh\n' "$ISOLATED/home" >"$ISOLATED/passwd"
printf 'root:x:0:\ntester:x:1000:\n' >"$ISOLATED/group"
printf '127.0.0.1 localhost %s\n' "$(uname -n)" >"$ISOLATED/hosts"
for file in passwd group hosts; do
    mount --no-mtab --bind "$ISOLATED/$file" "/etc/$file"
done

ip() {
    LD_LIBRARY_PATH=$(echo "$SERVERS"/usr/lib/*-linux-*) \
        "$(find "$SERVERS/usr/bin/ip" "$SERVERS/bin/ip" -type f 2>/dev/null | head -n 1)" "$@"
}
ip link set lo up
ip address add 127.0.0.2/8 dev lo # With only the first address, Slurm can resolve none.

# This shell stays the first process, and so collects the orphans.
setpriv --inh-caps=-all --ambient-caps=-all "$@"
