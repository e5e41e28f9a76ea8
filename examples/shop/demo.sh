#!/usr/bin/env bash
# Builds session2vec, trains it on the simulated shop, and asks it a few questions.
set -euo pipefail
cd "$(dirname "$0")/../.."

show() {
    printf '\n$ session2vec'
    for word in "$@"; do
        case "$word" in *" "*) printf ' "%s"' "$word" ;; *) printf ' %s' "$word" ;; esac
    done
    printf '\n'
    cargo run --release --locked --quiet -- "$@"
}

cargo build --release --locked
show train examples/shop/log.csv --catalog examples/shop/catalog.csv -o shop.s2v
show search shop.s2v "rain jackit" -k 3
show search shop.s2v wellies -k 3 --explain
show search shop.s2v mouse --after "pest control" -k 2
show search shop.s2v mouse --after keyboard -k 2
show similar shop.s2v couch -k 3
show complete shop.s2v co --after kettle -k 3
show classify shop.s2v "two man tent" -k 2
