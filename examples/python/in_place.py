"""Runs the C kernel of softplus.c in place on a NumPy array, or on a PyTorch CUDA tensor. Nothing is copied."""

import argparse
import importlib
from pathlib import Path
from typing import Any

import cgpu

SHARPNESS = 1.5
ROWS, COLUMNS = 1001, 999
LIBRARY, BUNDLE = "lib/libcgpu.so", "examples/python/softplus.gpu"


def report(values: Any, expected: Any, reference: str) -> None:
    error = float(abs(values / expected - 1).max())
    if not error < 2e-6:
        raise SystemExit(f"the values differ from {reference} by up to {error:.1e}")
    print(f"{ROWS * COLUMNS} values equal {reference}, within {error:.1e}")


def on_numpy(build: Path) -> None:
    numpy = importlib.import_module("numpy")
    values = numpy.linspace(-8, 8, ROWS * COLUMNS, dtype=numpy.float32).reshape(ROWS, COLUMNS)
    expected = numpy.logaddexp(0, SHARPNESS * values.astype(numpy.float64)) / SHARPNESS
    with cgpu.Module(build / LIBRARY, build / BUNDLE, values) as module:
        module.run("softplus", values, SHARPNESS)
    report(values, expected, "NumPy's")


def on_torch(build: Path) -> None:
    torch = importlib.import_module("torch")
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        values = torch.linspace(-8, 8, ROWS * COLUMNS, device="cuda").reshape(ROWS, COLUMNS)
        expected = torch.nn.functional.softplus(values.double(), beta=SHARPNESS)
        with cgpu.Module(build / LIBRARY, build / BUNDLE, values) as module:
            module.run("softplus", values, SHARPNESS, stream.cuda_stream)
        report(values, expected, f"PyTorch's on {torch.cuda.get_device_name()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch", action="store_true", help="use a PyTorch CUDA tensor")
    parser.add_argument("--build", type=Path, default=Path(__file__).parent / "../../build", help="cgpu's build folder")
    parser.add_argument("--version", action="store_true", help="show cgpu's version and exit")
    options = parser.parse_args()
    build = options.build.resolve()
    if not (build / LIBRARY).exists():
        parser.error(f"{build / LIBRARY} is missing: run ./build.sh, or give --build")
    if options.version:
        print("in_place.py (cgpu)", cgpu.open_library(build / LIBRARY).gpu_version().decode())
    elif options.torch:
        on_torch(build)
    else:
        on_numpy(build)


if __name__ == "__main__":
    main()
