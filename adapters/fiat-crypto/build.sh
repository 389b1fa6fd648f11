#!/bin/sh
# Builds the crate under $OUT, and leaves its archive where fieldbench links it.
set -eu

fail() {
    echo "$1" >&2
    exit 1
}

target=$($CC -dumpmachine)
host=$(rustc -vV | sed -n 's/^host: //p')
[ "${target%%-*}" = "${host%%-*}" ] || fail "the crate is built for $host only, not for $target"

# The network is used once, and only if cargo does not hold the crate yet.
cargo fetch --locked --offline --quiet 2>/dev/null ||
    CARGO_NET_RETRY=0 CARGO_HTTP_TIMEOUT=10 cargo fetch --locked --quiet ||
    fail "cargo cannot fetch the fiat-crypto crate; when online, run: cargo fetch --manifest-path $PWD/Cargo.toml"

features=
if grep -qsw bmi2 /proc/cpuinfo && grep -qsw adx /proc/cpuinfo; then
    features="-C target-feature=+bmi2,+adx"
fi

FIAT_VERSION=$(sed -n '/^name = "fiat-crypto"/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock) \
    FIAT_OPTIONS="$(rustc -V | cut -d' ' -f1,2) $features" RUSTFLAGS="$features" \
    cargo build --frozen --quiet --release --target "$host" --target-dir "$OUT/target"
cp -p "$OUT/target/$host/release/libfieldbench_fiat_crypto.a" "$OUT/"
