#!/usr/bin/env bash
# Usage: benchmark_fleet.sh FOLDER
# Indexes the recordings in FOLDER with two threads, and then with two workers of one thread each.
# `earmark` and `nats-server` must be on the PATH, and the machine otherwise idle.
set -euo pipefail
folder=$1 work=$(mktemp -d) queue=nats://127.0.0.1:14222
trap 'jobs -p | xargs kill; wait; rm -r "$work"' EXIT
TIMEFORMAT='%1R s'

echo "One process:"
time earmark index "$folder" --threads 2 --archive "$work/here" >/dev/null
nats-server -js -sd "$work" -a 127.0.0.1 -p "${queue##*:}" 2>/dev/null &
sleep 1
for _ in 1 2; do earmark worker --queue $queue --threads 1 2>/dev/null & done
echo "Two workers, from their start:"
time earmark index "$folder" --queue $queue --archive "$work/there" >/dev/null
hits() { earmark search people OR year OR said --min-score 0 --format jsonl --archive "$work/$1"; }
cmp <(hits here) <(hits there) && echo "The hits are the same."
