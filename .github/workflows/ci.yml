name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

# `scripts/debian-root.sh FOLDER sh -c 'scripts/setup.sh languages && .ci/run'` does the same locally.
jobs:
  test:
    runs-on: ubuntu-24.04
    container:
      image: debian:13
      # The tests trace processes, and start their servers in namespaces of their own.
      options: --init --privileged
      env:
        LANG: C.UTF-8
    timeout-minutes: 45
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: scripts/setup.sh languages && .ci/run

  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    container:
      image: debian:13
      options: --init
      env:
        LANG: C.UTF-8
    timeout-minutes: 20
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the base, and every commit message that may accept a change
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # The checkout is the pull request merged into its base, which is thus the first parent.
      - run: make gate BASE=HEAD^1
