#!/bin/sh
# Builds a crate that `bench new` wrote, in the current folder, and leaves its archive in $OUT.
# It adds no flags, so the code is what `cargo build --release` makes. Arguments go to cargo.
set -eu
package=$(dirname "$0")

# Cargo.toml finds this package through a link, and so holds no path of this machine.
[ "$(readlink fieldbench-worker)" = "$package" ] || ln -sfn "$package" fieldbench-worker

# Cargo goes by modification times, and would not notice a link that leads to other sources.
folder=$SHARED/$(cat "$package"/src/*.rs | cksum | cut -d' ' -f1)
host=$(rustc -vV | sed -n 's/^host: //p')

# These flags differ for each field, so C code in a crate would be compiled again for each.
unset CFLAGS

# An archive of the crate's former name must not be linked too.
rm -f "$OUT"/*.a "$folder/$host"/release/*.a
FIELDBENCH_OPTIONS="$(rustc -V | cut -d' ' -f1,2) ${RUSTFLAGS:-}" \
    cargo build --quiet --release --target "$host" --target-dir "$folder" "$@"
cp -p "$folder/$host"/release/*.a "$OUT/"
