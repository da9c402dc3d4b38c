#!/usr/bin/env bash
# Refits the built-in sound classes and the garbage model, and prints the classes' cross-validated figures.
#
#   tools/refit_sounds.sh DATA
#
# DATA holds speech-music/audio/{speech,music}, noise/audio, english-news/audio and korean-talks/audio.
set -euo pipefail
data=$(realpath "${1:?name the folder that holds the sets}")
cd "$(dirname "$0")/.."

cargo build --release --locked --workspace
target/release/earmark-fit-sounds -o crates/earmark-sound/data \
    --speech "$data/speech-music/audio/speech" --music "$data/speech-music/audio/music" --noise "$data/noise/audio" \
    --talk "$data/english-news/audio" --talk "$data/korean-talks/audio"
