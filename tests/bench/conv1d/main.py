"""Times conv1d beside cuDNN, causal-conv1d if it is installed, and the floor. Checks it too."""

import argparse
import dataclasses
import json
import sys
from pathlib import Path

import torch
import whole
from measure import measure
from models import MODELS, TUNED_MODELS, UNTUNED_MODELS, layers
from results import Models, Result, models_table, plot, shapes_table, summary
from shapes import TUNED, Shape, random_shapes


def measure_models(names: list[str]) -> Models:
    known: dict[Shape, Result] = {}  # models share some layers
    models: Models = {}
    for name in names:
        shapes = layers(name)
        for batch in (1, 8):
            models[f"{name}, {batch}"] = []
            for shape, count in shapes.items():
                layer = dataclasses.replace(shape, name="", batch=shape.batch * batch)
                if layer not in known:
                    known[layer] = measure(layer, "NCL")
                result = dataclasses.replace(known[layer], name=name)
                models[f"{name}, {batch}"].append((result, count))
    return models


def report_models(models: Models) -> list[Result]:
    results = [result for model in models.values() for result, _ in model]
    print(models_table(models))
    for kind, is_transposed in [("Forward", False), ("Transposed", True)]:
        some = [r for r in results if r.shape.endswith("transposed") == is_transposed]
        if some:
            print(f"{kind} layers. {summary(some)}\n")
    print(shapes_table([result for result in results if result.speedup < 1]), flush=True)
    return results


def main() -> int:
    suites = ["models", "untuned", "pytorch", *TUNED, "random"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", action="append", choices=suites, help="default: all")
    parser.add_argument("--model", action="append", choices=MODELS, help="default: the tuned ones")
    parser.add_argument("--seed", type=int, default=9, help="of the random shapes")
    parser.add_argument("--count", type=int, default=30, help="of the random shapes")
    parser.add_argument("--json", type=Path, help="write every figure here")
    parser.add_argument("--plot", type=Path, help="write a picture of the models here")
    options = parser.parse_args()
    if not torch.cuda.is_available():
        print("skipped: no GPU")
        return 77

    torch.manual_seed(options.seed)
    shapes = {**TUNED, "random": random_shapes(options.seed, options.count)}
    title = (
        f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, "
        f"cuDNN {torch.backends.cudnn.version()}"
    )
    print(f"{title}. Times are in microseconds.")
    results: list[Result] = []
    for suite in dict.fromkeys(options.suite or suites):
        print(f"\n### {suite}\n")
        if suite == "models":
            models = measure_models(options.model or list(TUNED_MODELS))
            results += report_models(models)
            if options.plot:
                plot(models, title, options.plot)
        elif suite == "untuned":
            results += report_models(measure_models(list(UNTUNED_MODELS)))
        elif suite == "pytorch":
            print(whole.report(), flush=True)
        else:
            some = [measure(shape, layout) for shape in shapes[suite] for layout in ("NCL", "NLC")]
            print(f"{shapes_table(some)}\n{summary(some)}", flush=True)
            results += some
    if options.json:
        options.json.write_text(json.dumps([dataclasses.asdict(r) for r in results], indent=1))

    wrong = [result for result in results if not result.error <= 1]
    for result in wrong:
        print(f"WRONG: {result.shape}, {result.layout}: {result.error:.3g} times the tolerance")
    print(f"\n{len(results) - len(wrong)} of {len(results)} results agree with PyTorch.")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
