"""Builds crates/earmark-spot/data/ja-kanji.tsv from the folder of IPADIC 2.7.0.

    python tools/build_kanji_readings.py mecab-ipadic-2.7.0-20070801

Lines are sorted by their UTF-8, and hold a kanji, a tab and its commonest Sino-Japanese reading.
The dictionary gives few of those by themselves, so they are counted in its words of two kanji.
"""

import csv
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

OUTPUT = Path(__file__).resolve().parent.parent / "crates/earmark-spot/data/ja-kanji.tsv"
SYLLABLE = "[ア-ロワ][ャュョ]?[ンウイクキツチッ]?"


def main(folder: Path) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name in ("Noun", "Noun.verbal", "Noun.adjv", "Noun.adverbal"):
        for word, *_, reading, _ in csv.reader((folder / f"{name}.csv").open(encoding="euc-jp")):
            halves = [(reading[:at], reading[at:]) for at in range(1, len(reading))]
            ways = [way for way in halves if all(re.fullmatch(SYLLABLE, half) for half in way)]
            if re.fullmatch("[一-鿿]{2}", word) and len(ways) == 1:
                for kanji, half in zip(word, ways[0], strict=True):
                    counts[kanji][half.replace("ッ", "ツ")] += 1
    lines = (f"{kanji}\t{counts[kanji].most_common(1)[0][0]}\n" for kanji in sorted(counts))
    OUTPUT.write_text("".join(lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
