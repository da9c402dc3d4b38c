"""Stores what `transformers` computes with Whisper, for the tests in crates/earmark-models to compare with.

    pip install transformers torch
    python tools/make_golden_whisper.py

It writes whisper.safetensors: for the synthetic Japanese bulletin, some of its features, the tokens
that whisper-base writes, when each ends, and each step's likeliest tokens.
"""

import subprocess
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

ROOT = Path(__file__).resolve().parent.parent
MODEL = "openai/whisper-base"
RIVALS = 6
# Every so many feature frames are kept, to the end of the speech and a little beyond.
FEATURE_FRAMES = slice(0, 1600, 25)


def main() -> None:
    source = ["-i", str(ROOT / "demo/bulletin-ja.opus"), "-ac", "1", "-ar", "16000", "-f", "s16le", "-"]
    pcm = subprocess.run(["ffmpeg", "-v", "error", *source], capture_output=True, check=True).stdout
    samples = torch.frombuffer(bytearray(pcm), dtype=torch.int16)[: 16000 * 11]
    golden = {"samples": samples}
    for bands in (128, 80):
        extractor = WhisperFeatureExtractor.from_pretrained(MODEL, feature_size=bands)
        inputs = extractor(
            samples.numpy() / 32768, sampling_rate=16000, return_tensors="pt", return_attention_mask=True
        )
        golden[f"features{bands}"] = inputs["input_features"][0].T[FEATURE_FRAMES]
    model = WhisperForConditionalGeneration.from_pretrained(MODEL, attn_implementation="eager")
    with torch.no_grad():
        written = model.generate(
            **inputs, language="ja", return_token_timestamps=True, return_dict_in_generate=True
        )
        tokens, ends = written["sequences"][:, :-1], written["token_timestamps"][0, :-1]
        likeliest = (
            model(inputs["input_features"], decoder_input_ids=tokens).logits[0].log_softmax(-1).topk(RIVALS)
        )
    golden |= {
        "tokens": tokens[0].int(),
        "ends": ends,
        "rivals": likeliest.indices.int(),
        "log_probs": likeliest.values,
    }
    path = ROOT / "crates/earmark-models/tests/fixtures/whisper.safetensors"
    save_file({name: tensor.clone().contiguous() for name, tensor in golden.items()}, path)


if __name__ == "__main__":
    main()
