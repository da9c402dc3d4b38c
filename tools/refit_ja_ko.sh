#!/usr/bin/env bash
# Usage: refit_ja_ko.sh KOREAN JAPANESE SYNTHETIC WORK
# Refits the built-in Japanese and Korean calibrations on those three sets, and leaves each set's
# held-out hits in WORK. SYNTHETIC comes from make_japanese_news.py. The slower model hears a part of each.
set -euo pipefail
korean=$(realpath "$1") japanese=$(realpath "$2") synthetic=$(realpath "$3") work=$(realpath -m "$4")
cd "$(dirname "$0")/.."
small=openai/whisper-small turbo=openai/whisper-large-v3-turbo
tools/take_part.sh "$korean" 2 "$work/korean-half"
tools/take_part.sh "$japanese" 3 "$work/japanese-third"
tools/take_part.sh "$synthetic" 2 "$work/synthetic-half"

fit() {
    cargo run --quiet --release --locked --bin earmark-calibrate -- "$@" --work "$work" -o crates/earmark-spot/data/calibrations
}
fit --language ko "$korean=$small" "$work/korean-half=$turbo"
fit --language ja "$japanese=$small" "$synthetic=$small" "$work/japanese-third=$turbo" "$work/synthetic-half=$turbo"
