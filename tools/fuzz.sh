#!/usr/bin/env bash
# Usage: fuzz.sh [SECONDS [TARGET...]]
# Fuzzes each parser for SECONDS (60). Needs `cargo install cargo-fuzz` and a C++ compiler.
# Copy what it leaves in fuzz/artifacts to fuzz/cases, where the tests run it.
set -euo pipefail
cd "$(dirname "$0")/../fuzz"
seconds=${1:-60} targets=${*:2} status=0
for target in ${targets:-$(cargo fuzz list)}; do
    mkdir -p "corpus/$target"
    # The parsers have no unsafe code, so no sanitiser is needed, nor a nightly compiler.
    cargo fuzz run --dev --sanitizer none --features fuzzer "$target" "corpus/$target" "cases/$target" -- \
        -max_total_time="$seconds" -timeout=10 -verbosity=0 -print_final_stats=1 || status=1
done
exit $status
