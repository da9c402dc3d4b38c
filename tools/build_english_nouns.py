"""Rebuilds the table that tells English nouns from other words, from WordNet 3.0.

    apt install wordnet-base
    python tools/build_english_nouns.py > crates/earmark-spot/data/en-nouns.tsv

A line is a word of the lexicon and, after a tab, its singular if it is a plural noun, or nothing if it
is mostly not a noun. Other words are nouns or names as they stand. Lines are in byte order.
"""

from collections import Counter
from pathlib import Path

WORDNET = Path("/usr/share/wordnet")
LEXICON = Path(__file__).resolve().parent.parent / "crates/earmark-spot/data/en-lexicon.tsv"
# The part of speech in a sense key.
PARTS = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
ENDINGS = {
    "noun": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "verb": "s: ies:y es: ed:e ed: ing:e ing:",
    "adj": "er: est: er:e est:e",
    "adv": "",
}
# WordNet has no pronouns, articles, prepositions, conjunctions or modal verbs.
GRAMMAR = """a about above across after against ah albeit all along although am amid among amongst an and
    another any anybody anyone anything are around as at be because been before behind being below beneath
    beside besides between beyond both but by can cannot could despite did do does during each either else
    every everybody everyone everything except few for from gonna had has have he her hers herself him
    himself his how however i if in inside into is it its itself may me might mine more most mr mrs ms must
    my myself neither no nobody none nor not nothing of off oh ok okay on onto or others ought our ours
    ourselves out over per shall she should since so some somebody someone something than that the their
    theirs them themselves then there these they this those though through throughout till to toward
    towards uh um under unless unlike until unto up upon us versus via wanna was we were what whatever when
    whenever where whereas whereby wherever whether which whichever while whilst who whoever whom whose why
    will with within without would yeah yes yet you your yours yourself"""


def rows(name: str) -> list[list[str]]:
    return [line.split() for line in (WORDNET / name).read_text().splitlines() if not line.startswith(" ")]


def main() -> None:
    lemmas = {part: {row[0] for row in rows(f"index.{part}")} for part in ENDINGS}
    irregular = {part: {row[0]: row[1] for row in rows(f"{part}.exc")} for part in ENDINGS}
    uses: Counter[tuple[str, str]] = Counter()
    for key, _, count in rows("cntlist.rev"):
        lemma, sense = key.split("%")
        uses[lemma, PARTS[sense[0]]] += int(count)

    def bases(word: str, part: str) -> list[str]:
        rules = (rule.split(":") for rule in ENDINGS[part].split())
        regular = [word.removesuffix(old) + new for old, new in rules if word.endswith(old)]
        if word.endswith("ss") or len(word) < 4:
            regular = []
        return [base for base in [word, irregular[part].get(word, word), *regular] if base in lemmas[part]]

    for word in (line.split("\t")[0] for line in LEXICON.read_text().splitlines()):
        readings = [(part, base) for part in ENDINGS for base in bases(word, part)]
        # Nouns come first, so they win ties; and they count double, since news favours them.
        weights = [(uses[base, part] + 0.1) * (2 if part == "noun" else 1) for part, base in readings]
        part, base = readings[weights.index(max(weights))] if readings else ("noun", word)
        if part != "noun" or "'" in word or word in GRAMMAR.split():
            print(f"{word}\t")
        elif base != word:
            print(f"{word}\t{base}")


if __name__ == "__main__":
    main()
