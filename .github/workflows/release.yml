# Builds and tries the packages on each system. For a tag, it attaches them to a draft release.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  prepare:
    runs-on: ubuntu-24.04
    container: rust:1.100-bookworm
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: make test
      # The other systems have no package to take it from.
      - uses: actions/upload-artifact@v4
        with:
          name: wasi-libc
          path: /usr/share/doc/wasi-libc/copyright
          if-no-files-found: error

  build:
    needs: prepare
    strategy:
      fail-fast: false
      matrix:
        include:
          # The image fixes the oldest glibc that the packages run on.
          - { runner: ubuntu-24.04, container: "rust:1.100-bookworm" }
          - { runner: ubuntu-24.04-arm, container: "rust:1.100-bookworm" }
          - { runner: macos-15, wasi-sdk: arm64-macos }
          - { runner: windows-2025, wasi-sdk: x86_64-windows }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      CRAPGATE_BUILD_COMMIT: ${{ github.sha }}
      PYTHON: ${{ matrix.container && 'python3' || 'python' }}
      WASI_LIBC_NOTICE: target/wasi-libc/copyright
    steps:
      # The binary embeds sources, which must be the same on every system.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: wasi-libc
          path: target/wasi-libc

      - name: Install the tools from Debian
        if: matrix.container
        run: |
          sh scripts/setup
          apt-get install -y -qq --no-install-recommends python3-pip
          echo PIP_BREAK_SYSTEM_PACKAGES=1 >>"$GITHUB_ENV"
      - if: matrix.wasi-sdk
        uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Rust and the WASI SDK
        if: matrix.wasi-sdk
        env:
          GH_TOKEN: ${{ github.token }}
          SDK: wasi-sdk-25.0-${{ matrix.wasi-sdk }}
        run: |
          rustup toolchain install 1.100 --profile minimal --target wasm32-wasip2
          rustup default 1.100
          cd "$RUNNER_TEMP"
          gh release download wasi-sdk-25 --repo WebAssembly/wasi-sdk --pattern "$SDK.tar.gz"
          tar -xzf "$SDK.tar.gz"
          echo "WASI_SDK_PATH=$RUNNER_TEMP/$SDK" >>"$GITHUB_ENV"

      - run: |
          "$PYTHON" -m pip install --quiet maturin==1.17.3
          "$PYTHON" scripts/dist.py archive
          "$PYTHON" scripts/dist.py wheel maturin
      - run: sh scripts/check-dist
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.runner }}
          path: dist/crapgate-*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          pattern: packages-*
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file CHANGELOG.md dist/*
        env:
          GH_TOKEN: ${{ github.token }}
