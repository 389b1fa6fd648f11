#!/bin/sh
# Builds the adapter's crate in the current folder, and leaves its archive in $OUT.
#
# Usage: build.sh CRATE FEATURES [native]
#   CRATE     the dependency whose version labels the rows
#   FEATURES  the adapter's features, separated by commas
#   native    uses all of this CPU's instructions, and not only BMI2 and ADX
set -eu
crate=$1 features=$2

fail() {
    echo "$1" >&2
    exit 1
}

target=$($CC -dumpmachine)
host=$(rustc -vV | sed -n 's/^host: //p')
[ "${target%%-*}" = "${host%%-*}" ] || fail "the crate is built for $host only, not for $target"

# The network is used once, and only if cargo does not hold the crates yet.
cargo fetch --locked --offline --quiet --target "$host" 2>/dev/null ||
    CARGO_NET_RETRY=0 CARGO_HTTP_TIMEOUT=10 cargo fetch --locked --quiet --target "$host" ||
    fail "cargo cannot fetch the $crate crate; when online, run: cargo fetch --manifest-path $PWD/Cargo.toml"

flags=
if [ "${3:-}" = native ]; then
    flags="-C target-cpu=native"
elif grep -qsw bmi2 /proc/cpuinfo && grep -qsw adx /proc/cpuinfo; then
    flags="-C target-feature=+bmi2,+adx"
fi

# Machines may share a cache, and cargo does not see that "native" differs between them.
# shellcheck disable=SC2086
folder=$SHARED/$(rustc --print cfg $flags | cksum | cut -d' ' -f1)

# These flags differ for each field, so C code in a crate would be compiled again for each.
unset CFLAGS

FIELDBENCH_VERSION=$(sed -n "/^name = \"$crate\"/"'{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock) \
    FIELDBENCH_OPTIONS="$(rustc -V | cut -d' ' -f1,2) $flags" RUSTFLAGS="$flags" \
    cargo build --frozen --quiet --release --features "$features" --target "$host" --target-dir "$folder"
cp -p "$folder/$host"/release/*.a "$OUT/"
