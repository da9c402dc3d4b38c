#!/usr/bin/env bash
# Usage: benchmark.sh FOLDER
# Measures start-up, many terms, many files and long files, on audio cut from the recordings in
# FOLDER, which must hold at least an hour of speech. Needs GNU time, and an otherwise idle machine.
set -euo pipefail
folder=$(realpath "$1")
cd "$(dirname "$0")/.."
cargo build --quiet --release --locked --bin earmark
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

cut_audio() { ffmpeg -v error -nostdin "$@"; }
# head closes the pipe after an hour of 16-bit samples, which ends the loop early.
{ for file in "$folder"/*; do ffmpeg -v quiet -nostdin -i "$file" -ac 1 -ar 16000 -f s16le - || break; done; } |
    head -c $((3600 * 32000)) >"$work/hour.pcm"
cut_audio -f s16le -ar 16000 -i "$work/hour.pcm" "$work/hour.wav"
cut_audio -ss 30 -t 10 -i "$work/hour.wav" "$work/clip.mp3"
cut_audio -stream_loop 9 -i "$work/hour.wav" -c copy "$work/ten-hours.wav"
mkdir "$work/clips"
cut_audio -i "$work/hour.wav" -f segment -segment_time 3.6 -c copy "$work/clips/%04d.wav"
# Every twelfth word of the lexicon: common words and rare names alike.
awk '$1 ~ /^[a-z][a-z][a-z][a-z]+$/ && ++words % 12 == 0 && ++terms <= 10000 { print $1 }' \
    crates/earmark-spot/data/en-lexicon.tsv >"$work/terms.txt"

measure() {
    local name=$1
    shift
    env time -q -o "$work/time" -f '%e s, %P of a core, %M kB' target/release/earmark spot --no-archive "$@" >/dev/null 2>&1 ||
        [ $? = 1 ]
    printf '%-22s %s\n' "$name" "$(cat "$work/time")"
}
measure "first run" "$work/clip.mp3" -k president
for _ in 1 2 3; do measure "10 s clip" "$work/clip.mp3" -k president; done
for _ in 1 2; do
    measure "1 hour, 1 term" "$work/hour.wav" -k president
    measure "1 hour, 10,000 terms" "$work/hour.wav" -f "$work/terms.txt"
done
measure "1 hour in 1,000 files" "$work/clips" -k president
measure "10 hours, 1 term" "$work/ten-hours.wav" -k president
