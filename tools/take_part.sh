#!/usr/bin/env bash
# Usage: take_part.sh SET N OUT
# Makes OUT a set of every Nth recording of SET, from the second on, and of any under a minute long.
set -euo pipefail
set=$(realpath "$1") every=$2 out=$3
mkdir -p "$out/audio"
awk -F'\t' -v n="$every" 'NR == 1 || $2 < 60 || count++ % n == 1' "$set/recordings.tsv" >"$out/recordings.tsv"
cp "$set"/terms.* "$out"
for table in occurrences:2 utterances:1; do
    [ -f "$set/${table%:*}.tsv" ] || continue
    awk -F'\t' -v column="${table#*:}" 'NR == FNR { kept[$1]; next } FNR == 1 || $column in kept' \
        "$out/recordings.tsv" "$set/${table%:*}.tsv" >"$out/${table%:*}.tsv"
done
tail -n +2 "$out/recordings.tsv" | cut -f1 | while read -r name; do
    ln -sf "$set/audio/$name.opus" "$out/audio/"
done
