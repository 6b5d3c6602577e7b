"""The convolutions that real models run, found by running them with random weights."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import torch
import transformers
from shapes import Shape
from torch.overrides import TorchFunctionMode

# Each gives a model and the keyword arguments of one sample's forward pass.
Maker = Callable[[], tuple[torch.nn.Module, dict[str, torch.Tensor]]]


def whisper() -> tuple[torch.nn.Module, dict[str, torch.Tensor]]:
    config = transformers.WhisperConfig(
        num_mel_bins=128,
        d_model=1280,
        encoder_layers=1,
        decoder_layers=1,
        encoder_attention_heads=20,
        decoder_attention_heads=20,
    )
    return transformers.WhisperModel(config).encoder, {"input_features": torch.randn(1, 128, 3000)}


def default(model: str, config: str, argument: str, *sizes: int) -> Maker:
    return lambda: (
        getattr(transformers, model)(getattr(transformers, config)()),
        {argument: torch.randn(*sizes)},
    )


def vits() -> tuple[torch.nn.Module, dict[str, torch.Tensor]]:
    ids = torch.randint(1, 38, (1, 150))
    return transformers.VitsModel(transformers.VitsConfig()), {"input_ids": ids}


def moonshine() -> tuple[torch.nn.Module, dict[str, torch.Tensor]]:
    model = transformers.MoonshineModel(transformers.MoonshineConfig())
    return model.encoder, {"input_values": torch.randn(1, 160000)}


def w2v_bert() -> tuple[torch.nn.Module, dict[str, torch.Tensor]]:
    config = transformers.Wav2Vec2BertConfig(num_hidden_layers=1)
    return transformers.Wav2Vec2BertModel(config), {"input_features": torch.randn(1, 499, 160)}


TUNED_MODELS: dict[str, Maker] = {
    "whisper": whisper,
    "wav2vec2": default("Wav2Vec2Model", "Wav2Vec2Config", "input_values", 1, 160000),
    "conformer": default(
        "Wav2Vec2ConformerModel", "Wav2Vec2ConformerConfig", "input_values", 1, 160000
    ),
    "dac": default("DacModel", "DacConfig", "input_values", 1, 1, 80000),
    "hifigan": default("SpeechT5HifiGan", "SpeechT5HifiGanConfig", "spectrogram", 1, 400, 80),
    "encodec": default("EncodecModel", "EncodecConfig", "input_values", 1, 1, 120000),
    "mimi": default("MimiModel", "MimiConfig", "input_values", 1, 1, 120000),
    "vits": vits,
}

# The kernels were not tuned on these.
UNTUNED_MODELS: dict[str, Maker] = {
    "moonshine": moonshine,
    "sew": default("SEWModel", "SEWConfig", "input_values", 1, 160000),
    "w2v-bert": w2v_bert,
    "univnet": default("UnivNetModel", "UnivNetConfig", "input_features", 1, 400, 100),
}

MODELS = TUNED_MODELS | UNTUNED_MODELS


def shape_of(name: str, transposed: bool, *arguments: Any, **keywords: Any) -> Shape:
    names = ["input", "weight", "bias", "stride", "padding"]
    names += ["output_padding", "groups", "dilation"] if transposed else ["dilation", "groups"]
    given = dict(zip(names, arguments, strict=False)) | keywords

    def number(key: str, otherwise: int) -> int:
        value = given.get(key, otherwise)
        return int(value if isinstance(value, int) else value[0])

    batch, channels, length = given["input"].shape
    first, second, taps = given["weight"].shape
    groups, dilation = number("groups", 1), number("dilation", 1)
    same = given.get("padding") == "same"
    return Shape(
        name,
        "fp16",
        batch,
        channels,
        second * groups if transposed else first,
        groups,
        length,
        taps,
        number("stride", 1),
        dilation,
        pad=None if same else number("padding", 0),
        transposed=transposed,
        output_padding=number("output_padding", 0),
    )


class Recorder(TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.layers: Counter[Shape] = Counter()

    def __torch_function__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function in (torch.conv1d, torch.conv_transpose1d):
            transposed = function is torch.conv_transpose1d
            self.layers[shape_of(self.name, transposed, *args, **kwargs or {})] += 1
        return function(*args, **kwargs or {})


def layers(name: str) -> Counter[Shape]:
    """Each shape at batch 1, with how often it runs."""
    torch.manual_seed(0)
    with torch.device("cuda"):
        model, inputs = MODELS[name]()
    with torch.no_grad(), Recorder(name) as recorder:
        model.eval().cuda()(**inputs)
    return Counter(recorder.layers)
