"""Stores what `transformers` computes, for the tests in crates/earmark-models to compare with.

    pip install transformers torch librosa
    python tools/make_golden.py

It writes a tiny Parakeet with random weights, and golden.safetensors: a clip of the synthetic
bulletin, its features, and the log probabilities that the tiny and the real model give it.
"""

import json
import subprocess
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import AutoFeatureExtractor, ParakeetCTCConfig, ParakeetForCTC

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "crates/earmark-models/tests/fixtures"
REAL = "nvidia/parakeet-ctc-0.6b"
PIECES = ["<unk>", "▁", *"abcdefghij"]


def clip() -> torch.Tensor:
    """An odd length, so that every stride leaves a remainder."""
    source = ["-ss", "11.2", "-i", str(ROOT / "demo/bulletin.opus")]
    command = ["ffmpeg", "-v", "error", *source, "-ac", "1", "-ar", "16000", "-f", "s16le", "-"]
    pcm = subprocess.run(command, capture_output=True, check=True).stdout
    return torch.frombuffer(bytearray(pcm), dtype=torch.int16)[:45_333].clone()


def tiny_model() -> ParakeetForCTC:
    encoder = {
        "hidden_size": 32,
        "intermediate_size": 136,
        "num_attention_heads": 2,
        "num_hidden_layers": 2,
        "subsampling_conv_channels": 8,
    }
    config = ParakeetCTCConfig(vocab_size=len(PIECES) + 1, pad_token_id=len(PIECES), encoder_config=encoder)
    torch.manual_seed(0)
    model = ParakeetForCTC(config)
    model.train(False)
    # The usual start has zero biases and tiny weights, which would hide most mistakes.
    for name, tensor in model.state_dict().items():
        if name.endswith("running_var") or ("norm" in name and name.endswith("weight")):
            tensor.uniform_(0.5, 1.5)
        elif name.endswith("weight"):
            tensor.normal_(0, tensor[0].numel() ** -0.5)
        elif tensor.is_floating_point():
            tensor.normal_(0, 0.5)
    model.save_pretrained(FIXTURES / "tiny-parakeet")
    (FIXTURES / "tiny-parakeet/generation_config.json").unlink(missing_ok=True)
    vocabulary = {"model": {"vocab": {piece: index for index, piece in enumerate(PIECES)}}}
    (FIXTURES / "tiny-parakeet/tokenizer.json").write_text(json.dumps(vocabulary) + "\n")
    return model


def main() -> None:
    samples = clip()
    inputs = AutoFeatureExtractor.from_pretrained(REAL)(samples.numpy() / 32768, sampling_rate=16000)
    # The extractor adds one frame of padding, which the mask hides from the model.
    features = torch.as_tensor(inputs["input_features"])[:, : int(inputs["attention_mask"].sum())]
    golden = {"samples": samples, "features": features[0]}
    for name, model in (
        ("tiny", tiny_model()),
        ("real", ParakeetForCTC.from_pretrained(REAL, dtype=torch.float32)),
    ):
        with torch.no_grad():
            golden[name] = model(input_features=features).logits[0].log_softmax(-1)
    save_file({name: tensor.contiguous() for name, tensor in golden.items()}, FIXTURES / "golden.safetensors")


if __name__ == "__main__":
    main()
