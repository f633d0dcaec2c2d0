name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    # xtask installs its emulators and peers only as root on Debian.
    container:
      # The minimum Rust version.
      image: rust:1.95-bookworm
      # For network namespaces, TUN devices and ptrace.
      options: --privileged
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # The checkout belongs to the runner's user, and the checks run as root.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # xtask builds the other targets' standard libraries from rust-src.
      - run: rustup component add clippy rustfmt rust-src
      - run: .ci/run
