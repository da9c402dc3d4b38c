"""Measures keywords that are taught by voice, and prints the tables of docs/figures.md.

    pip install matplotlib numpy
    python tools/spoken_figures.py paper SET NOISE OUT [VOICE]
    python tools/spoken_figures.py counts CLIPS OUT

`paper` runs the experiments of Oh, Park and Park, and writes the hits, det.svg and roc.svg to OUT. SET is laid out as
`earmark eval` reads it, with the terms @WORD, and has examples/WORD/*.wav. NOISE is a folder of noises. VOICE
is laid out like examples/, in a voice from outside the news; by default eSpeak NG speaks it, which is synthetic.

`counts` learns each word in CLIPS/WORD/* from 1, 3, 10 and 100 clips, and seeks it among the last 40 of every word.

`earmark` must be on the PATH.
"""

import csv
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import NormalDist
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from sound_figures import RATE, decode, mix, write

TOLERANCE, HELD_OUT, LOWEST = 0.5, 40, "0.1"
SYSTEMS = {
    "HMM alone": "--verify none --hear-music",
    "HMM, by difference": "--verify none --hear-music --confidence difference",
    "+ sound classes": "--verify none",
    "+ noise reduction": "--verify none --hear-music --denoise",
    "+ DTW, minimum": "--hear-music",
    "+ DTW, mean": "--hear-music --verify mean",
    "+ DTW, trimmed mean": "--hear-music --verify trimmed",
    "All three": "--denoise",
}
CLEAN_ONLY = {"HMM, by difference", "+ DTW, mean", "+ DTW, trimmed mean"}


def earmark(archive: Path, *arguments: object) -> list[Any]:
    command = ["earmark", *map(str, arguments), "--archive", str(archive), "--format", "jsonl"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode > 1 and arguments[0] != "enrol":
        raise SystemExit(run.stderr)
    return [json.loads(line) for line in run.stdout.splitlines()]


def judged(folder: Path, hits: list[Any]) -> tuple[list[tuple[Any, bool]], int]:
    """The hits that count, best first, each with whether it is right; and how many words were spoken."""
    spans = defaultdict(list)
    with (folder / "occurrences.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            span = float(row["start"]) - TOLERANCE, float(row["end"]) + TOLERANCE
            spans[row["kind"], row["term"], row["recording"]].append(span)
    spoken, counted = sum(len(found) for key, found in spans.items() if key[0] == "spoken"), []
    for hit in sorted(hits, key=lambda hit: -hit["score"]):
        name, middle = Path(hit["recording"]).stem, (hit["start"] + hit["end"]) / 2
        left = spans["spoken", hit["query"], name]
        unscored = spans["unscored", hit["query"], name] + spans["unscored", "*", name]
        if right := next((span for span in left if span[0] <= middle <= span[1]), None):
            left.remove(right)
        if right or not any(start <= middle <= end for start, end in unscored):
            counted.append((hit, bool(right)))
    return counted, spoken


def errors(folder: Path, hits: list[Any]) -> tuple[Any, Any]:
    """The share of words that are missed, and of hits that are false, as the threshold falls past each hit."""
    counted, spoken = judged(folder, hits)
    right = np.cumsum([is_right for _, is_right in counted] or [False])
    return 1 - right / spoken, 1 - right / np.arange(1, len(right) + 1)


def plot(curves: dict[tuple[str, str], tuple[Any, Any]], out: Path) -> None:
    """Draws the `errors` of each system, with clean and noisy audio side by side."""
    probit, ticks = (
        np.vectorize(lambda share: NormalDist().inv_cdf(np.clip(share, 0.001, 0.999))),
        np.array([2, 5, 10, 20, 40, 60, 80, 95]),
    )
    names = list(dict.fromkeys(name for _, name in curves))
    plt.rcParams["svg.fonttype"] = "none"
    for kind in "det", "roc":
        figure, pair = plt.subplots(1, 2, figsize=(11, 4), sharex=True, sharey=True, layout="constrained")
        for axes, audio in zip(pair, ("clean", "noisy"), strict=True):
            for (_, name), (missed, false) in (item for item in curves.items() if item[0][0] == audio):
                # At each recall, the least false share that it or a higher one has.
                false = np.minimum.accumulate(false[::-1])[::-1]
                x, y = (probit(false), probit(missed)) if kind == "det" else (100 * false, 100 - 100 * missed)
                axes.plot(
                    x, y, color=f"C{names.index(name)}", linewidth=1, label=name if audio == "clean" else None
                )
            axes.set(title=audio.capitalize(), xlabel="False share of accepted hits (%)")
            axes.grid(alpha=0.3)
        pair[0].set_ylabel("Missed (%)" if kind == "det" else "Detected (%)")
        if kind == "det":
            places, limits = probit(ticks / 100), probit([0.01, 0.97])
            pair[0].set(
                xticks=places, yticks=places, xticklabels=ticks, yticklabels=ticks, xlim=limits, ylim=limits
            )
        figure.legend(loc="outside right center", frameon=False)
        figure.savefig(out / f"{kind}.svg", metadata={"Date": None})


def figures(folder: Path, hits: list[Any]) -> str:
    """Equal error rate, the false share at 68.5% recall, and recall and precision at the default threshold."""
    (counted, _), (missed, false) = judged(folder, hits), errors(folder, hits)
    accepted = max(0, sum(hit["score"] >= 0.35 for hit, _ in counted) - 1)
    at_recall = f"{false[missed <= 0.315][0]:.3f}" if missed[-1] <= 0.315 else ""
    return f"{np.maximum(missed, false).min():.3f} | {at_recall} | {1 - missed[accepted]:.3f} | {1 - false[accepted]:.3f}"


def weights(folder: Path, hits: list[Any]) -> str:
    """Logistic regression of being right on a constant, the confidence times its length, and DTW's measure."""
    counted, _ = judged(folder, hits)
    x = np.array([[1, hit["hmm"] * (hit["end"] - hit["start"]), hit.get("dtw", 0)] for hit, _ in counted])
    y, w = np.array([is_right for _, is_right in counted]), np.zeros(3)
    for _ in range(30):
        p = 1 / (1 + np.exp(-x @ w))
        w += np.linalg.solve((x.T * p * (1 - p)) @ x + 1e-3 * np.eye(3), x.T @ (y - p))
    return ", ".join(f"{weight:.2f}" for weight in w)


def paper(folder: Path, noise: Path, out: Path, voice: Path | None) -> None:
    words, noises = sorted((folder / "examples").iterdir()), sorted(noise.iterdir())
    (out / "noisy").mkdir(parents=True)
    for number, path in enumerate(sorted((folder / "audio").iterdir())):
        write(
            out / "noisy" / f"{path.stem}.wav",
            mix(decode(path), decode(noises[number % len(noises)])) / np.float32(2),
        )
    for word in words:
        outside = (voice or out / "voice") / word.name
        if not voice:
            outside.mkdir(parents=True)
            for speed in "120", "130", "140", "150", "160":
                subprocess.run(
                    ["espeak-ng", "-v", "en-us", "-s", speed, "-w", outside / f"{speed}.wav", word.name],
                    check=True,
                )
        earmark(out / "news", "enrol", word.name, word, "--method", "hmm")
        # The outside voice goes first, or it would be left out as unlike the rest.
        for examples in outside, word:
            earmark(out / "both", "enrol", word.name, examples, "--method", "hmm")
        earmark(out / "outside", "enrol", word.name, outside, "--method", "hmm")

    print(
        "| Audio | System | Equal error rate | False share at 68.5% recall | Recall | Precision | Fitted weights |"
    )
    print("|---" * 7 + "|")
    runs = [(audio, "news", name, flags) for audio in ("clean", "noisy") for name, flags in SYSTEMS.items()]
    runs = [run for run in runs if run[0] == "clean" or run[2] not in CLEAN_ONLY]
    runs += [
        ("clean", "both", "DTW, with an outside voice too", ""),
        ("clean", "outside", "DTW, with an outside voice alone", ""),
    ]
    curves = {}
    for number, (audio, archive, name, flags) in enumerate(runs):
        source = folder / "audio" if audio == "clean" else out / "noisy"
        search = ["spot", source, "-f", folder / "terms.txt", "--method", "hmm", "--min-score", LOWEST]
        hits = earmark(out / archive, *search, *flags.split())
        (out / f"{number:02}-{audio}.jsonl").write_text("".join(json.dumps(hit) + "\n" for hit in hits))
        curves[audio, name] = errors(folder, hits)
        print(
            f"| {audio} | {name} | {figures(folder, hits)} | {weights(folder, hits) if hits else ''} |",
            flush=True,
        )
    plot(curves, out)


def counts(clips: Path, out: Path) -> None:
    words = {word.name: sorted(word.iterdir()) for word in sorted(clips.iterdir())}
    sought = [(word, decode(path)) for word, paths in words.items() for path in paths[-HELD_OUT:]]
    rng, rows, parts, position = np.random.default_rng(0), ["term\trecording\tstart\tend\tkind\n"], [], 0
    for word, samples in (sought[number] for number in rng.permutation(len(sought))):
        rows.append(f"@{word}\tall\t{position / RATE}\t{(position + len(samples)) / RATE}\tspoken\n")
        parts += [
            samples * np.float32(0.5 / max(1e-3, abs(samples).max())),
            rng.normal(0, 3e-4, RATE // 2).astype(np.float32),
        ]
        position += len(samples) + RATE // 2
    out.mkdir(parents=True)
    (out / "occurrences.tsv").write_text("".join(rows))
    earmark(
        out / "lattice",
        "index",
        write(out / "all.wav", np.concatenate(parts)),
        "--language",
        "en",
        "--no-stories",
    )
    print(
        "| Method | Examples | Equal error rate | False share at 68.5% recall | Recall | Precision |\n"
        + "|---" * 6
        + "|"
    )
    for method in "lattice", "hmm":
        for first, count in (0, 1), (1, 3), (3, 10), (10, 100):
            for word, paths in words.items():
                earmark(out / method, "enrol", word, *paths[first:count], "--method", method)
            terms = [f"-k{voice['term']}" for voice in earmark(out / method, "enrol", "--list")]
            hits = earmark(
                out / method, "spot", out / "all.wav", *terms, "--method", method, "--min-score", "0.02"
            )
            print(f"| {method} | {count} | {figures(out, hits)} |", flush=True)


if __name__ == "__main__":
    match sys.argv[1:2], [Path(argument) for argument in sys.argv[2:]]:
        case ["paper"], [set_folder, noise_folder, out_folder, *rest]:
            paper(set_folder, noise_folder, out_folder, rest[0] if rest else None)
        case ["counts"], [clips_folder, out_folder]:
            counts(clips_folder, out_folder)
        case _:
            raise SystemExit(__doc__)
