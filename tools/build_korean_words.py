"""Builds crates/earmark-spot/data/ko-words.tsv from the folder of mecab-ko-dic 2.1.1.

    python tools/build_korean_words.py mecab-ko-dic-2.1.1-20180720

Lines are sorted by their UTF-8, and hold a word, a tab and its marks:
n noun, p name, w any other word that can stand first, j particle, s suffix, e ending; then
+ if the dictionary's corpus had it, ++ if often; then for a compound, the syllables before each joint.
"""

import csv
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

OUTPUT = Path(__file__).resolve().parent.parent / "crates/earmark-spot/data/ko-words.tsv"
# Long lists of people and of articles would find a name in every slip of the recogniser.
SEEN_ONLY = {"Person", "Person-actor", "Wikipedia", "Place-address", "Place-station", "Group"}
SKIPPED = {"Hanja", "Symbol", "Preanalysis"}
KINDS = {"NNP": "p", "NN": "n", "NP": "n", "NR": "n", "XR": "n", "J": "j", "XS": "s", "E": "e", "VCP": "e"}
# A word that the corpus lacked has the cost of all others like it.
FEWEST_UNSEEN_ALIKE = 200
FREQUENT_COST = 2000
LONGEST = 8


def main(folder: Path) -> None:
    kinds: dict[str, set[str]] = defaultdict(set)
    counts: dict[str, int] = defaultdict(int)
    joints: dict[str, str] = {}
    for path in sorted(path for path in folder.glob("*.csv") if path.stem not in SKIPPED):
        rows = [row for row in csv.reader(path.open()) if re.fullmatch(f"[가-힣]{{1,{LONGEST}}}", row[0])]
        alike = Counter((row[1], row[2], row[3]) for row in rows)
        for word, left, right, cost, tag, *_, form, _, _, parts in rows:
            is_seen = alike[left, right, cost] < FEWEST_UNSEEN_ALIKE
            if path.stem in SEEN_ONLY and not (is_seen and int(cost) < 2 * FREQUENT_COST):
                continue
            kind = next((kind for start, kind in KINDS.items() if tag.startswith(start)), "w")
            kinds[word].add("w" if form == "Inflect" and kind in "np" else kind)
            counts[word] = max(counts[word], is_seen + (is_seen and int(cost) < FREQUENT_COST))
            pieces = [part.split("/")[0] for part in parts.split("+")]
            if form == "Compound" and "".join(pieces) == word:
                ends = (len("".join(pieces[:count])) for count in range(1, len(pieces)))
                joints.setdefault(word, "".join(map(str, ends)))
    lines = (
        f"{word}\t{''.join(sorted(kinds[word]))}{'+' * counts[word]}{joints.get(word, '')}\n"
        for word in sorted(kinds)
    )
    OUTPUT.write_text("".join(lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
