#!/bin/sh
# Times the command's own start-up, and its headline run on a warm cache, with hyperfine.
# Usage: scripts/time_startup.sh [HYPERFINE OPTION...], as in --runs 20 --export-json times.json
set -eu
cd "$(dirname "$0")/.."
if ! command -v hyperfine >/dev/null; then
    echo "hyperfine is not on PATH. Install it: sudo apt install hyperfine" >&2
    exit 2
fi
exec hyperfine --shell=none --warmup 1 "$@" \
    '.venv/bin/bench --version' \
    '.venv/bin/bench list fields' \
    '.venv/bin/bench check --field p192 --op mul' \
    '.venv/bin/bench --field p192 --op mul'
