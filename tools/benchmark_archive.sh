#!/usr/bin/env bash
# Usage: benchmark_archive.sh TERMS HOURS ARCHIVE...
# Grows a synthetic archive of HOURS from the lattices of real ARCHIVEs, and times a search for each
# term in the keyword file TERMS. Needs GNU time, 0.4 GB of disk for each 1,000 hours, and an
# otherwise idle machine.
set -euo pipefail
terms=$1 hours=$2
shift 2
root=$(dirname "$0")/..
cargo build --quiet --release --locked --manifest-path "$root/Cargo.toml" --bin earmark --bin earmark-bench
PATH=$root/target/release:$PATH
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

earmark-bench grow "$work/archive" --hours "$hours" "${@/#/--from=}"
du -sm "$work/archive"/{lattices,index,catalogue.sqlite}
echo "The command:"
env time -f 'at most %M kB' earmark-bench search "$work/archive" "$terms" --program earmark
echo "The library:"
earmark-bench search "$work/archive" "$terms"
env time -f 'check: %e s, %M kB' earmark check --archive "$work/archive"
