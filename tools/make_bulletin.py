"""Speaks demo/NAME.txt with a Piper voice, making the synthetic demo/NAME.opus.

    pip install piper-tts huggingface_hub
    python tools/make_bulletin.py bulletin

It also writes demo/NAME.tsv, with each sentence's start and end in seconds, for the tests.
"""

import subprocess
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

DEMO = Path(__file__).resolve().parent.parent / "demo"
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
PAUSE_SECONDS = 0.6
BYTES_PER_SAMPLE = 2


def main(stem: str) -> None:
    model, config = (hf_hub_download("rhasspy/piper-voices", name) for name in (VOICE, VOICE + ".json"))
    voice = PiperVoice.load(model, config)
    rate = voice.config.sample_rate
    pause = bytes(BYTES_PER_SAMPLE * round(PAUSE_SECONDS * rate))
    audio, rows = pause, []
    for sentence in (DEMO / f"{stem}.txt").read_text(encoding="utf-8").splitlines():
        start = len(audio) / BYTES_PER_SAMPLE / rate
        chunks = voice.synthesize(sentence, SynthesisConfig(volume=0.7))
        audio += b"".join(chunk.audio_int16_bytes for chunk in chunks)
        rows.append(f"{start:.2f}\t{len(audio) / BYTES_PER_SAMPLE / rate:.2f}\t{sentence}\n")
        audio += pause
    (DEMO / f"{stem}.tsv").write_text("".join(rows), encoding="utf-8")
    raw = ["-f", "s16le", "-ar", str(rate), "-ac", "1", "-i", "-"]
    opus = ["-b:a", "24k", "-metadata", "comment=Synthetic speech", str(DEMO / f"{stem}.opus")]
    subprocess.run(["ffmpeg", "-v", "error", "-y", *raw, *opus], input=audio, check=True)


if __name__ == "__main__":
    main(sys.argv[1])
