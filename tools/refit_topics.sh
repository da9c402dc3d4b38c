#!/usr/bin/env bash
# Refits the built-in topic model.
#
#   tools/refit_topics.sh TOPICS
#
# TOPICS holds en-wikinews, ja-wikinews and ko-wikinews, each with a train.jsonl of "topic" and "text".
set -euo pipefail
topics=$(realpath "${1:?name the folder that holds the Wikinews sets}")
cd "$(dirname "$0")/.."

cat "$topics"/{en,ja,ko}-wikinews/train.jsonl |
    cargo run --release --locked --bin earmark -- topics train - -o crates/earmark-topics/data/wikinews.topics
