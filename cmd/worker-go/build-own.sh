#!/bin/sh
# Builds a module that `bench new` wrote, in the current folder, into the program $OUT/worker.
# Arguments go to `go build`.
set -eu
package=$(dirname "$0")

# go.mod finds this package through a link, and so holds no path of this machine.
[ "$(readlink fieldbench-worker)" = "$package" ] || ln -sfn "$package" fieldbench-worker

# These are meant for C adapters, and a go.work in a folder above would not list this module.
unset CC CXX CFLAGS
GOWORK=off go build -buildvcs=false -trimpath -o "$OUT/worker" "$@" .
