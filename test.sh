#!/usr/bin/env bash
# Runs every linter and test. It needs Rust, a C and C++ compiler and Python 3, and installs the rest.
set -euo pipefail
cd "$(dirname "$0")"

cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
cargo clippy --version >/dev/null 2>&1 || rustup component add clippy
[ -x .venv/bin/pip ] || python3 -m venv .venv
.venv/bin/pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt

.venv/bin/ruff check .
.venv/bin/ruff format --check .
.venv/bin/mypy --strict examples

cargo fmt --all --check
cargo fmt --manifest-path fuzz/Cargo.toml --check
cargo clippy --locked --workspace --all-targets -- -D warnings
cargo clippy --manifest-path fuzz/Cargo.toml --target-dir "${CARGO_TARGET_DIR:-target}" --all-targets -- -D warnings
cargo test --locked --workspace
SESSION2VEC="${CARGO_TARGET_DIR:-target}/debug/session2vec" .venv/bin/pytest --quiet tests
