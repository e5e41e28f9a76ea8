#!/usr/bin/env bash
# Runs every linter and test. It needs Rust, a C compiler, Python 3.11, Node.js, Java 17, and micromamba, mamba
# or conda, and installs the rest. OpenSearch and Solr go in .engines, or in the folder that SESSION2VEC_ENGINES names.
#
# --quick leaves out the engines, Spark, the browsers, the tests of memory and load, and the builds with fewer features.
# It needs no Java and no micromamba.
set -euo pipefail
case "$*" in
    "") is_full=true ;;
    --quick) is_full=false ;;
    *) echo "usage: $0 [--quick]" >&2; exit 2 ;;
esac
cd "$(dirname "$0")"

export SESSION2VEC_ENGINES=${SESSION2VEC_ENGINES:-$PWD/.engines}
if $is_full && ! [ -d "$SESSION2VEC_ENGINES/libexec/opensearch" -a -d "$SESSION2VEC_ENGINES/libexec/apache-solr" ]; then
    installer=$(type -P micromamba mamba conda | head -n 1) || true
    if [ -z "$installer" ]; then
        echo "The tests install OpenSearch and Solr with micromamba, mamba or conda. Install one, or pass --quick." >&2
        exit 1
    fi
    "$installer" create --quiet --yes --prefix "$SESSION2VEC_ENGINES" --override-channels --channel conda-forge \
        opensearch=3.5.0 apache-solr=10.0.0 openjdk=21
fi
cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
cargo clippy --version >/dev/null 2>&1 || rustup component add clippy
[ -x .venv/bin/pip ] || python3 -m venv .venv
.venv/bin/pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt
npm ci --silent --no-audit --no-fund
missing=()
command -v chromium >/dev/null || command -v chromium-browser >/dev/null || missing+=(chromium)
command -v firefox-esr >/dev/null || command -v firefox >/dev/null || missing+=(firefox-esr)
for program in curl jq; do command -v $program >/dev/null || missing+=("$program"); done
if $is_full && [ ${#missing[@]} -gt 0 ]; then
    as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
    as_root apt-get update --quiet
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "${missing[@]}"
fi

.venv/bin/ruff check .
.venv/bin/ruff format --check .
.venv/bin/mypy
npm run --silent check

cargo fmt --all --check
cargo fmt --manifest-path fuzz/Cargo.toml --check
cargo clippy --locked --workspace --all-targets -- -D warnings
target=$(realpath "${CARGO_TARGET_DIR:-target}")
if $is_full; then
    cargo clippy --manifest-path fuzz/Cargo.toml --target-dir "$target" --all-targets -- -D warnings
    # A service that only answers builds without the readers, the reports, the command line or a C compiler.
    for features in "" rules train; do
        cargo clippy --locked --package session2vec-lib --no-default-features --features "$features" -- -D warnings
    done
fi
dependencies() { cargo tree --locked --edges normal,build --prefix none "$@"; }
answering=$(dependencies --package session2vec-lib --no-default-features)
if grep -E '^(session2vec-(logs|train|reports|export)|parquet|calamine|bhtsne|clap|cc) ' <<<"$answering"; then
    echo "A library that only answers must not need these." >&2
    exit 1
fi
users=$(dependencies --depth 1 --package session2vec --package session2vec-server --package session2vec-python)
if grep '^session2vec-' <<<"$users" | grep -vE '^session2vec-(lib|server|python) '; then
    echo "The command, the server and Python must reach these through the library." >&2
    exit 1
fi
cargo build --locked --workspace --lib --tests
cargo test --locked --workspace

# The module that maturin would build, without building every dependency again.
[ "$(uname)" = Darwin ] && library=dylib || library=so
ln -sf "$target/debug/lib_native.$library" python/session2vec/_native.abi3.so
export PYTHONPATH="$PWD/python" SESSION2VEC="$target/debug/session2vec"
.venv/bin/python -m mypy.stubtest --concise session2vec._native
if $is_full; then
    .venv/bin/pytest --quiet
else
    .venv/bin/pytest --quiet --ignore=tests/test_{engines,explorer,memory,report_pages,server_load,spark}.py
fi
