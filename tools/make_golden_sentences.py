"""Stores the tokens and vectors that `transformers` gives a few sentences, for the encoder's test.

pip install torch transformers
python tools/make_golden_sentences.py
"""

import json
from pathlib import Path

from transformers import AutoModel, AutoTokenizer

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
OUT = Path(__file__).resolve().parent.parent / "crates/earmark-models/tests/fixtures/sentences.json"
TEXTS = [
    "The central bank raised  rates by ½ a point, Beyoncé's ﬁrm said.",
    "気象庁によりますと、台風１０号がﾀｲに近づいています。",
    "축구 대표팀이 결승전에서 이겼다 𓀀𓀀",
    "and then more rain " * 40,
    "",
]


def main() -> None:
    tokeniser, model, cases = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL), []
    for text in TEXTS:
        tokens = tokeniser(text, truncation=True, max_length=128, return_tensors="pt")
        mean = model(**tokens).last_hidden_state[0].mean(0)
        vector = [round(value, 3) for value in (mean / mean.norm()).tolist()]
        cases.append((text, tokens["input_ids"][0].tolist(), vector))
    OUT.write_text(json.dumps(cases, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
