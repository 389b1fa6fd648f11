#!/bin/sh
# Builds the adapter's module in the current folder into the program $OUT/worker.
# Arguments go to `go build`.
set -eu

# The network is used once, and only if Go does not hold the modules yet.
if ! go list -deps . >/dev/null; then
    echo "go cannot fetch the modules, or is too old for them; when online, run: go -C $PWD mod download" >&2
    exit 1
fi
CGO_ENABLED=0 go build -buildvcs=false -o "$OUT/worker" "$@" .
