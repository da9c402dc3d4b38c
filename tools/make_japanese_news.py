"""Makes a synthetic set of running Japanese speech, laid out as `earmark eval` reads it.

    apt install ffmpeg open-jtalk open-jtalk-mecab-naist-jdic
    python tools/make_japanese_news.py TEXTS.jsonl VOICE.htsvoice OUT

TEXTS has a "text" on each line. Open JTalk reads the first sentences, and its own analysis of them
gives the terms: names, other nouns, and nouns of later sentences that are never spoken.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
import unicodedata
import wave
from collections.abc import Iterable
from pathlib import Path

DICTIONARY = "/var/lib/mecab/dic/open-jtalk/naist-jdic"
RECORDINGS, SENTENCES_EACH, UNSPOKEN_SENTENCES = 10, 9, 30
GROUP_SIZES = {"name": 120, "word": 180, "absent": 60}
RATE, PAUSE_SECONDS = 48_000, 0.3


def sentences(path: Path) -> list[str]:
    """Those that begin by naming their source, and so have no caption stuck to their front."""
    texts = (json.loads(line)["text"] for line in path.read_text().splitlines())
    texts = (re.sub(r"\(.*?\)|\s", "", unicodedata.normalize("NFKC", text)) for text in texts)
    return [text for text in texts if re.fullmatch(r".{2,14}によると、[^A-Za-z<\[=]{30,70}。", text)]


def speak(text: str, voice: str, speed: float) -> tuple[bytes, dict[str, str]]:
    """The samples, and each noun's group."""
    with tempfile.TemporaryDirectory() as folder:
        sound, trace = Path(folder, "sound.wav"), Path(folder, "trace.txt")
        command = ["open_jtalk", "-x", DICTIONARY, "-m", voice, "-r", str(speed), "-ow", str(sound)]
        subprocess.run([*command, "-ot", str(trace)], input=text.encode(), capture_output=True, check=True)
        rows = [line.split(",") for line in trace.read_text().split("\n\n")[0].splitlines()[1:]]
        groups = {"固有名詞": "name", "一般": "word", "サ変接続": "word"}
        nouns = {row[0]: groups[row[2]] for row in rows if row[1] == "名詞" and row[2] in groups}
        with wave.open(str(sound)) as file:
            samples = file.readframes(file.getnframes())
    return samples, {noun: group for noun, group in nouns.items() if len(noun) > 1 and noun in text}


def write_table(path: Path, header: str, rows: Iterable[Iterable[object]]) -> None:
    lines = [header.split(), *rows]
    path.write_text("".join("\t".join(map(str, line)) + "\n" for line in lines))


def main(texts: Path, voice: str, out: Path) -> None:
    rng, pool = random.Random(0), iter(sentences(texts))
    (out / "audio").mkdir(parents=True, exist_ok=True)
    recordings, utterances = [], []
    for number in range(RECORDINGS):
        name, audio, speed = f"synthetic-{number:02}", b"", rng.uniform(1.0, 1.25)
        for _ in range(SENTENCES_EACH):
            text = next(pool)
            samples, nouns = speak(text, voice, speed)
            start, audio = len(audio) / 2 / RATE, audio + samples
            utterances.append((name, round(start, 3), round(len(audio) / 2 / RATE, 3), text, nouns))
            audio += bytes(2 * int(PAUSE_SECONDS * RATE))
        encode = ["ffmpeg", "-v", "error", "-y", "-f", "s16le", "-ar", str(RATE), "-i", "-", "-b:a", "24k"]
        subprocess.run([*encode, str(out / f"audio/{name}.opus")], input=audio, check=True)
        recordings.append((name, round(len(audio) / 2 / RATE, 3)))

    groups = {noun: group for *_, nouns in utterances for noun, group in nouns.items()}
    for _ in range(UNSPOKEN_SENTENCES):
        unspoken = (
            noun for noun in speak(next(pool), voice, 4)[1] if all(noun not in u[3] for u in utterances)
        )
        groups.update(dict.fromkeys(unspoken, "absent"))
    terms = []
    for group, size in GROUP_SIZES.items():
        members = sorted(noun for noun in groups if groups[noun] == group)
        terms += [(noun, group) for noun in rng.sample(members, min(size, len(members)))]
    occurrences = [
        (term, name, start, end, "spoken" if term in nouns and count == 0 else "unscored")
        for term, _ in terms
        for name, start, end, text, nouns in utterances
        for count in range(text.count(term))
    ]
    write_table(out / "recordings.tsv", "id seconds", recordings)
    write_table(out / "utterances.tsv", "recording start end text", (u[:4] for u in utterances))
    write_table(out / "terms.tsv", "term group", terms)
    write_table(out / "occurrences.tsv", "term recording start end kind", occurrences)
    (out / "terms.txt").write_text("".join(f"{term}\n" for term, _ in terms))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
