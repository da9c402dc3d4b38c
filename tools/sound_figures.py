"""Measures repeats and noise reduction on mixtures, and prints their figures for docs/figures.md.

    pip install numpy
    python tools/sound_figures.py DATA

DATA holds english-news/audio, speech-music/audio/{speech,music} and noise/audio. `earmark` must be on the PATH.
"""

import json
import subprocess
import sys
import tempfile
import time
import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]
RATE = 16_000
CODECS = ["-b:a 32k -f mp3", "-b:a 64k -ar 44100 -f mp3", "-b:a 32k -f adts", "-b:a 16k -c:a libopus -f ogg"]


def decode(path: Path, *options: str) -> Samples:
    command = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        str(path),
        *options,
        "-ac",
        "1",
        "-ar",
        str(RATE),
        "-f",
        "f32le",
        "-",
    ]
    return np.frombuffer(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout, np.float32)


def write(path: Path, samples: Samples) -> Path:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return path


def mix(speech: Samples, noise: Samples) -> Samples:
    """At a signal-to-noise ratio of 5 dB."""
    noise = np.resize(noise, len(speech))
    return np.asarray(speech + noise * speech.std() / noise.std() / 10 ** (5 / 20), np.float32)


def repeats(data: Path, scratch: Path) -> None:
    """Each clip airs twice among news: the second time at another level, and through another codec."""
    rng, news = np.random.default_rng(0), iter(sorted(data.glob("english-news/audio/*")))
    clips, fillers = [], [decode(path) for path in news]
    for path in sorted(data.glob("speech-music/audio/*/*")):
        clips.append((path.parent.name, decode(path, "-t", f"{rng.uniform(10, 30):.2f}") * np.float32(0.5)))
    airings = [(kind, clip, False) for kind, clip in clips]
    for number in rng.permutation(len(clips)):
        kind, clip = clips[number]
        source = write(scratch / "clip.wav", clip * np.float32(10 ** rng.uniform(-0.75, 0.2)))
        encode = ["ffmpeg", "-v", "error", "-y", "-i", str(source), *CODECS[number % len(CODECS)].split()]
        subprocess.run([*encode, str(scratch / "clip")], check=True)
        airings.append((kind, decode(scratch / "clip"), True))
    between = np.array_split(np.concatenate(fillers), len(airings))
    parts = [
        part
        for airing, filler in zip(airings, between, strict=True)
        for part in (airing, ("", filler, False))
    ]
    whole = write(scratch / "whole.wav", np.concatenate([samples for _, samples, _ in parts]))
    command = ["earmark", "segment", str(whole), "--no-archive", "--format", "jsonl"]
    started, lines = (
        time.time(),
        subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines(),
    )
    seconds = time.time() - started
    edges = np.cumsum([0] + [len(samples) for _, samples, _ in parts]) * 100 // RATE
    marked = np.zeros(edges[-1], bool)
    for segment in (it for it in map(json.loads, lines) if it["repeat"]):
        marked[round(100 * segment["start"]) : round(100 * segment["end"])] = True
    spans = [
        (kind, is_repeat, marked[a:b])
        for (kind, _, is_repeat), a, b in zip(parts, edges, edges[1:], strict=False)
    ]
    for kind in "speech", "music":
        ours = [span for its, is_repeat, span in spans if is_repeat and its == kind]
        found = sum(span.mean() > 0.5 for span in ours)
        print(
            f"{kind} aired again: {found} of {len(ours)} clips, and {np.concatenate(ours).mean():.3f} of their time"
        )
    print(
        f"other audio marked: {np.concatenate([span for _, is_repeat, span in spans if not is_repeat]).mean():.4f}"
    )
    print(f"segment: {edges[-1] / 100 / seconds:.0f} times real time, on {edges[-1] / 360_000:.1f} hours")


def denoising(data: Path, scratch: Path) -> None:
    talks = [
        decode(path, "-t", "60") * np.float32(0.4) for path in sorted(data.glob("english-news/audio/*"))[::10]
    ]
    white = np.random.default_rng(0).standard_normal(60 * RATE)
    pink = np.fft.irfft(np.fft.rfft(white) / np.sqrt(np.arange(len(white) // 2 + 1) + 1200))
    noises = {"white": white.astype(np.float32), "pink": pink.astype(np.float32)}
    noises |= {path.stem: decode(path) for path in sorted(data.glob("noise/audio/*"))}
    command = ["earmark", "denoise", "--force", str(scratch / "noisy.wav"), str(scratch / "clean.wav")]
    for name, noise in noises.items():
        gains = []
        for talk in talks:
            noisy = mix(talk, noise)
            write(scratch / "noisy.wav", noisy)
            subprocess.run(command, check=True)
            gains.append(20 * np.log10((noisy - talk).std() / (decode(scratch / "clean.wav") - talk).std()))
        print(f"{name}: {np.mean(gains):+.1f} dB")
    write(scratch / "noisy.wav", np.tile(noisy, 30))
    started = time.time()
    subprocess.run(command, check=True)
    print(f"denoise: {30 * len(noisy) / RATE / (time.time() - started):.0f} times real time")


def beds(data: Path, scratch: Path) -> None:
    """New speech over a bed of music that loops is no repeat."""
    pairs = zip(
        sorted(data.glob("english-news/audio/*")),
        sorted(data.glob("speech-music/audio/music/*")),
        strict=False,
    )
    files = [
        write(scratch / f"{music.stem}.wav", mix(decode(talk, "-t", "90") / np.float32(2), decode(music)))
        for talk, music in pairs
    ]
    command = ["earmark", "segment", *map(str, files), "--no-archive", "--format", "jsonl"]
    segments = map(
        json.loads, subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    )
    share = sum(it["end"] - it["start"] for it in segments if it["repeat"]) / (60 * len(files))
    print(f"new speech over a bed that has aired before, at 5 dB, marked: {share:.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        denoising(Path(sys.argv[1]), Path(folder))
        beds(Path(sys.argv[1]), Path(folder))
        repeats(Path(sys.argv[1]), Path(folder))
