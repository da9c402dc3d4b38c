"""Measures topics, and prints the tables of docs/figures.md.

    python tools/topic_figures.py texts TOPICS
    python tools/topic_figures.py speech TOPICS NEWS

TOPICS has a folder for each set, with train.jsonl and test.jsonl. NEWS has audio/ID.opus, and a
recordings.tsv with each one's id and section. `earmark` must be on the PATH. The recordings are
indexed first, so set EARMARK_ARCHIVE to a spare folder.
"""

import csv
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

SECTIONS = {
    "Arts & Culture": "Culture and entertainment",
    "Education": "Education",
    "Health & Lifestyle": "Health",
    "Science & Technology": "Science and technology",
}
TRAININGS = {
    "Default": [],
    "Keywords": ["--method", "keywords"],
    "Distinct keywords": ["--method", "keywords", "--select", "distinct"],
}
# Top 1, 2 and 3, as Yamashita, Tsunekawa and Mizoguchi give them for their own speech and eight topics.
PAPER = {
    ("without B", 30): (0.503, 0.574, 0.604),
    ("without B", 60): (0.503, 0.592, 0.592),
    ("with B", 30): (0.147, 0.477, 0.665),
    ("with B", 60): (0.147, 0.503, 0.618),
}


def earmark(*arguments: object) -> list[Any]:
    command = ["earmark", *map(str, arguments), "--format", "jsonl"]
    lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return [json.loads(line) for line in lines]


def print_row(cells: Iterable[object]) -> None:
    shown = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def print_heading(*names: str) -> None:
    print_row(names)
    print("|---" * len(names) + "|")


def texts(topics: Path, scratch: Path) -> None:
    print_heading("Set", *TRAININGS, "Majority")
    rows = []
    for folder in sorted(path for path in topics.iterdir() if path.is_dir()):
        figures = []
        for flags in TRAININGS.values():
            earmark("topics", "train", folder / "train.jsonl", "-o", scratch / "model", *flags)
            figures += earmark("topics", "eval", folder / "test.jsonl", "--topic-model", scratch / "model")
        rows.append([float(one["accuracy"]) for one in figures] + [float(figures[0]["majority"])])
        print_row([folder.name, *rows[-1]])
    print_row(["Mean", *(sum(column) / len(rows) for column in zip(*rows, strict=True))])


def speech(topics: Path, news: Path, scratch: Path) -> None:
    with (news / "recordings.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["section"] in SECTIONS]
    right = {row["id"]: SECTIONS[row["section"]] for row in rows}
    audio = [news / "audio" / f"{name}.opus" for name in right]
    earmark("index", *audio)
    distinct = scratch / "model"
    earmark(
        "topics", "train", topics / "en-wikinews/train.jsonl", "-o", distinct, *TRAININGS["Distinct keywords"]
    )
    ways: list[tuple[str, str, list[object]]] = [("Default", "", [])]
    for name, flags in (
        ("Keywords", ["--method", "keywords"]),
        ("Distinct keywords", ["--topic-model", distinct]),
    ):
        ways += [(name, "without B", [*flags, "--no-bias"]), (name, "with B", [*flags])]

    print_heading(
        "Method", "Window", "Top 1", "Top 2", "Top 3", *SECTIONS.values(), "The paper's top 1, 2, 3"
    )
    for name, bias, options in ways:
        for seconds in 30, 60:
            windows = earmark("topics", "show", *audio, "--window", f"{seconds}s", *options)
            pairs = [
                (right[Path(it["recording"]).stem], [t["topic"] for t in it["topics"]]) for it in windows
            ]
            sizes = Counter(topic for topic, _ in pairs)
            tops = [sum(topic in given[:rank] for topic, given in pairs) / len(pairs) for rank in (1, 2, 3)]
            firsts = Counter(topic for topic, given in pairs if given[:1] == [topic])
            recalls = [firsts[topic] / sizes[topic] for topic in SECTIONS.values()]
            paper = ", ".join(map(str, PAPER[bias, seconds])) if name == "Keywords" else ""
            print_row([f"{name} {bias}".strip(), f"{seconds} s", *tops, *recalls, paper])
    ranked = [size / len(pairs) for _, size in sizes.most_common()]
    print_row(["Majority", "60 s", *(sum(ranked[:rank]) for rank in (1, 2, 3)), *[""] * (len(SECTIONS) + 1)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch_folder:
        match sys.argv[1:]:
            case ["texts", sets]:
                texts(Path(sets), Path(scratch_folder))
            case ["speech", sets, recordings]:
                speech(Path(sets), Path(recordings), Path(scratch_folder))
            case _:
                raise SystemExit(__doc__)
