#!/usr/bin/env bash
# Usage: make_speech_ja_ko.sh VOICE.htsvoice
# Makes the synthetic Japanese bulletin in demo/, and the synthetic Korean sentences of the tests.
# Needs ffmpeg, espeak-ng, open-jtalk and open-jtalk-mecab-naist-jdic.
set -euo pipefail
voice=$(realpath "$1")
cd "$(dirname "$0")/../demo"
encode() { ffmpeg -v error -y -i - -b:a 24k -metadata "comment=Synthetic speech" "$1"; }
tr -d '\n' <bulletin-ja.txt |
    open_jtalk -x /var/lib/mecab/dic/open-jtalk/naist-jdic -m "$voice" -ow /dev/stdout | encode bulletin-ja.opus
korean="안녕하세요. 오늘의 뉴스를 전해 드리겠습니다. 내일은 전국에 비가 내리겠습니다. 안녕하세요. 한국의 뉴스입니다."
espeak-ng -v ko+f3 "$korean" --stdout | encode ../crates/earmark/tests/fixtures/synthetic-ko.opus
