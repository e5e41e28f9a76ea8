# Builds wheels and binaries, tries each on the example shop, and for a tag puts them in a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      NAME: session2vec-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - run: rustup default 1.95

      # A binary needs the glibc that it was built with or a later one, so Linux's is built on an older system.
      - name: Build the binary for Linux
        if: runner.os == 'Linux'
        run: >
          docker run --rm --user "$(id -u):$(id -g)" --volume "$PWD:/source" --workdir /source rust:1.95-bullseye
          cargo install --locked --path crates/cli --root staged

      - name: Build the binary for macOS
        if: runner.os == 'macOS'
        run: cargo install --locked --path crates/cli --root staged

      - name: Try and pack the binary
        run: |
          staged/bin/session2vec train examples/shop/log.csv --catalog examples/shop/catalog.csv -o shop.s2v
          staged/bin/session2vec search shop.s2v wellies | grep boots
          mkdir -p "$NAME/completions" binaries
          cp staged/bin/session2vec README.md CHANGELOG.md LICENSE "$NAME"
          for shell in bash fish zsh; do
            staged/bin/session2vec completions "$shell" > "$NAME/completions/session2vec.$shell"
          done
          tar -czf "binaries/$NAME.tar.gz" "$NAME"
          rm -rf target

      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          rust-toolchain: "1.95"
          args: --release --out dist

      - name: Try the wheel
        run: |
          pip install dist/*.whl
          session2vec search shop.s2v wellies | grep boots
          python -c 'import session2vec; assert session2vec.train("examples/shop/log.csv").search("wellies")'

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            binaries/*
            dist/*

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: pipx run maturin sdist --out dist
      - run: gh release create "$GITHUB_REF_NAME" --draft --notes-file CHANGELOG.md binaries/* dist/*
        env:
          GH_TOKEN: ${{ github.token }}
