#!/bin/sh
# Runs rustfmt and clippy on every crate, and gofmt and go vet on every Go module.
# A language whose tools are not installed is passed over, and that is said.
set -eu
cd "$(dirname "$0")/.."

if command -v cargo >/dev/null; then
    for manifest in cmd/*/Cargo.toml adapters/*/Cargo.toml; do
        cargo fmt --check --manifest-path "$manifest"
        # Nothing is linked, so all of an adapter's fields can be on at once.
        cargo clippy --quiet --locked --release --all-features --manifest-path "$manifest" \
            --target-dir target -- --deny warnings
    done
else
    echo "lint: no cargo, so the Rust code was not checked" >&2
fi

if command -v go >/dev/null; then
    for module in cmd/*/go.mod adapters/*/go.mod; do
        gofmt -d "${module%/*}" | (! grep .)
        CGO_ENABLED=0 go -C "${module%/*}" vet .
    done
else
    echo "lint: no go, so the Go code was not checked" >&2
fi
