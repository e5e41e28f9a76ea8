#!/usr/bin/env bash
# Runs every linter and test. It needs Rust, a C and C++ compiler, Python 3 and Node.js, and installs the rest.
set -euo pipefail
cd "$(dirname "$0")"

cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
cargo clippy --version >/dev/null 2>&1 || rustup component add clippy
[ -x .venv/bin/pip ] || python3 -m venv .venv
.venv/bin/pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt
npm ci --silent --no-audit --no-fund
if ! command -v chromium >/dev/null && ! command -v chromium-browser >/dev/null; then
    as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
    as_root apt-get update --quiet
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends chromium
fi

.venv/bin/ruff check .
.venv/bin/ruff format --check .
.venv/bin/mypy --strict examples benches
npm run --silent check

cargo fmt --all --check
cargo fmt --manifest-path fuzz/Cargo.toml --check
cargo clippy --locked --workspace --all-targets -- -D warnings
cargo clippy --manifest-path fuzz/Cargo.toml --target-dir "${CARGO_TARGET_DIR:-target}" --all-targets -- -D warnings
cargo test --locked --workspace
SESSION2VEC="${CARGO_TARGET_DIR:-target}/debug/session2vec" .venv/bin/pytest --quiet tests
