# Copy to .github/workflows/gate.yml. Set the repository variable FIELDBENCH_SOURCE to what pip
# should install (a wheel's URL, or git+URL@COMMIT), and edit the last line.
name: Arithmetic

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: pipx install "${SOURCE:?set the repository variable FIELDBENCH_SOURCE}"
        env:
          SOURCE: ${{ vars.FIELDBENCH_SOURCE }}
      # The checkout is the pull request merged into its base, which is thus the first parent.
      - run: bench ci --base HEAD^1 --field p256 --with bench/adapter
