#!/usr/bin/env python3
"""Compiles kernels with Mesa's Vulkan drivers for GPUs that are not here, through libcgpu's own path. Nothing runs.

It reports registers, spills and instruction counts, and fails if a driver crashes, fails or takes too long.
docs/mesa.md has the rest.
"""

import argparse
import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from bundles import images_of

SPIRV_MAGIC = b"\x03\x02\x23\x07"
ANV_LEAST_WIDTH = 8
DEFAULT_FOLDERS = ("test/standalone-gpu", "algorithms", "examples")


@dataclass(frozen=True)
class Driver:
    name: str
    icd: str
    shim: str
    # What the driver calls each statistic.
    instructions: str
    registers: str
    spills: str
    words_in_register: float = 1


RADV = Driver("RADV", "radeon", "amdgpu", "Instructions", "VGPRs", "Spilled VGPRs")
ANV = Driver("ANV", "intel", "", "Instructions", "Max live registers", "Spills")
NVK = Driver("NVK", "nouveau", "nouveau", "Instruction count", "Number of GPRs", "Spills to memory")
TURNIP = Driver("Turnip", "freedreno", "freedreno", "Instruction Count", "Registers used", "STP Count", 4)
HONEYKRISP = Driver("Honeykrisp", "asahi", "asahi", "Instructions", "GPRs", "Spills", 0.5)


@dataclass(frozen=True)
class Chip:
    title: str
    driver: Driver
    environment: dict[str, str]
    fused: tuple[int, ...] = (32, 64)  # The widths whose fma the probes would find exact, by Mesa's source.


CHIPS = {
    "polaris": Chip("Radeon RX 580", RADV, {"AMDGPU_GPU_ID": "polaris10"}, fused=(64,)),
    "rdna1": Chip("Radeon RX 5700", RADV, {"AMDGPU_GPU_ID": "navi10"}, fused=(64,)),
    "rdna3": Chip("Radeon RX 7900", RADV, {"AMDGPU_GPU_ID": "navi31"}),
    "rdna4": Chip("Radeon RX 9070", RADV, {"AMDGPU_GPU_ID": "gfx1201"}),
    "tigerlake": Chip("Iris Xe", ANV, {"INTEL_SHIM_DEVICE": "9a49"}),
    "alchemist": Chip("Arc A770", ANV, {"INTEL_SHIM_DEVICE": "56a0", "INTEL_SHIM_DISCRETE": "1"}),
    "battlemage": Chip("Arc B580", ANV, {"INTEL_SHIM_DEVICE": "e20b", "INTEL_SHIM_DISCRETE": "1"}),
    "ampere": Chip("GeForce RTX 3090", NVK, {"NOUVEAU_CHIPSET": "172"}),
    "adreno630": Chip("Adreno 630", TURNIP, {"FD_GPU_ID": "630"}, fused=()),
    "adreno750": Chip("Adreno 750", TURNIP, {"FD_GPU_ID": "750"}, fused=()),
    "apple": Chip("Apple M1", HONEYKRISP, {}),
}
DEFAULT_CHIPS = (
    "ampere",
    "alchemist",
    "tigerlake",
    "adreno750",
    "apple",
    "polaris",
    "rdna4",
)  # The slowest start first.


@dataclass(frozen=True)
class Kernel:
    label: str
    image: Path
    name: str


@dataclass
class Result:
    kernel: Kernel
    outcome: str  # "ok", "refused" (the chip lacks a feature) or "failed".
    reason: str = ""
    numbers: dict[str, int] = field(default_factory=dict)


def find_files(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            yield from sorted(file for file in path.rglob("*") if file.name.endswith((".gpu", ".gpu.h")))
        else:
            yield path


def find_kernels(paths: list[Path], pattern: str, folder: Path) -> list[Kernel]:
    """Writes each distinct SPIR-V image into `folder`."""
    images = {image: file for file in find_files(paths) for image in images_of(file) if image.startswith(SPIRV_MAGIC)}
    kernels = []
    for number, (image, file) in enumerate(images.items()):
        path = folder / f"{number}.spv"
        path.write_bytes(image)
        for name in re.findall(rb'//cgpu kernel "(\w+)"', image):
            kernels.append(Kernel(f"{file.name.split('.gpu')[0]}:{name.decode()}", path, name.decode()))
    return [kernel for kernel in kernels if re.search(pattern, kernel.label)]


def start_compiler(chip: Chip, options: argparse.Namespace, log: int | None) -> subprocess.Popen[str]:
    """Mesa is newer than the system's C library, so it runs under a dynamic loader of its own."""
    root, programs = (options.build / "mesa").resolve(), (options.build / "test/mesa").resolve()
    loader = next(root.glob("usr/lib/*/ld-linux*"))
    shim = f"lib{chip.driver.shim}_noop_drm_shim.so" if chip.driver.shim else programs / "libintel-shim.so"
    command = [loader, "--library-path", loader.parent, "--preload", shim, programs / "mesa-compile"]
    command += [f"--stack-size={options.stack_size}"]
    command += [f"--fused{width}" for width in chip.fused]
    command += ["--free-width"] * options.free_width + ["--listings"] * options.listings
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("VK_", "CGPU_VULKAN_V"))}
    environment |= chip.environment | {"CGPU_VULKAN_CACHE": "0", "MESA_SHADER_CACHE_DISABLE": "true"}
    environment["VK_DRIVER_FILES"] = str(root / f"usr/share/vulkan/icd.d/{chip.driver.icd}_icd.json")
    environment["VK_LOADER_LAYERS_DISABLE"] = "~all~"
    return subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True
    )


def read_result(kernel: Kernel, line: str) -> Result:
    outcome, _, rest = line.rstrip("\n").partition("\t")
    if outcome != "ok":
        return Result(kernel, outcome, rest)
    return Result(kernel, outcome, numbers={name: int(value) for name, value in re.findall(r"([^\t]+)=(\d+)", rest)})


def compile_all(chip: Chip, kernels: list[Kernel], options: argparse.Namespace) -> list[Result]:
    """One process serves them all, unless a kernel ends it."""
    results: list[Result] = []
    while rest := kernels[len(results) :]:
        with tempfile.TemporaryFile("w+") as log:
            process = start_compiler(chip, options, None if options.listings else log.fileno())
            jobs = (f"{kernel.image}\t{kernel.name}\t{options.block}\t{options.limit}\n" for kernel in rest)
            output, _ = process.communicate("".join(jobs))
            lines = [line for line in output.splitlines(keepends=True) if line.endswith("\n")]
            results += map(read_result, rest, lines)
            if len(lines) < len(rest):
                log.seek(0)
                reason = f"the process ended with status {process.returncode}: {log.read()[-300:].strip()}"
                if process.returncode == -signal.SIGPROF:
                    reason = f"it took over {options.limit} CPU seconds"
                results.append(Result(rest[len(lines)], "failed", reason))
    return results


def measures(driver: Driver, result: Result) -> tuple[int, int, int]:
    """Instructions, registers and spills."""
    registers = round(result.numbers[driver.registers] * driver.words_in_register)
    return result.numbers[driver.instructions], registers, result.numbers[driver.spills]


def compare_with_free_width(name: str, results: list[Result], options: argparse.Namespace) -> list[str]:
    """ANV narrows a kernel that would spill. Names those that spill only because cgpu has pinned their width."""
    suspects = [
        result.kernel
        for result in results
        if result.numbers.get("pinned") and result.numbers["width"] > ANV_LEAST_WIDTH and result.numbers[ANV.spills]
    ]
    freed = compile_all(CHIPS[name], suspects, argparse.Namespace(**vars(options) | {"free_width": True}))
    return [
        f"{result.kernel.label} on {name}: it spills, and would not at {result.numbers['width']} lanes"
        for result in freed
        if result.outcome == "ok" and not result.numbers[ANV.spills]
    ]


def check_chip(name: str, kernels: list[Kernel], options: argparse.Namespace) -> tuple[list[Result], list[str]]:
    """The results, and what is wrong with them."""
    results = compile_all(CHIPS[name], kernels, options)
    faults = [f"{result.kernel.label} on {name}: {result.reason}" for result in results if result.outcome == "failed"]
    return results, faults + (compare_with_free_width(name, results, options) if CHIPS[name].driver is ANV else [])


def print_kernels(name: str, results: list[Result]) -> None:
    print(f"{name:<60} threads lanes instructions registers spills seconds")
    for result in results:
        if result.outcome != "ok":
            print(f"{result.kernel.label:<60} {result.outcome}: {result.reason}")
            continue
        instructions, registers, spills = measures(CHIPS[name].driver, result)
        numbers = result.numbers
        print(
            f"{result.kernel.label:<60} {numbers['threads']:7} {numbers['width']:5} {instructions:12} {registers:9}"
            f" {spills:6} {numbers['milliseconds'] / 1000:7.2f}"
        )
    print()


def print_summary(results_by_chip: dict[str, list[Result]]) -> None:
    print("| Chip | Driver | Compiled | Refused | Spill | Registers | Instructions | CPU seconds |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for name, results in results_by_chip.items():
        chip, compiled = CHIPS[name], [result for result in results if result.outcome == "ok"]
        if not compiled:
            continue
        instructions, registers, spills = zip(*(measures(chip.driver, result) for result in compiled), strict=True)
        seconds = [result.numbers["milliseconds"] / 1000 for result in compiled]
        print(
            f"| {chip.title} | {chip.driver.name} | {len(compiled)} | {sum(r.outcome == 'refused' for r in results)}"
            f" | {sum(map(bool, spills))} | {statistics.median_low(registers)}; {max(registers)}"
            f" | {statistics.median_low(instructions):,}; {max(instructions):,}"
            f" | {sum(seconds):.0f}; {max(seconds):.1f} |"
        )


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--build", type=Path, default=Path(__file__).parent.parent / "build", help="cgpu's build folder")
    add("--chip", action="append", choices=CHIPS, help=f"may be repeated; by default {', '.join(DEFAULT_CHIPS)}")
    add("--kernel", default="", metavar="REGEX", help="only those whose FILE:KERNEL matches")
    add("--block", type=int, default=256, help="threads, unless the kernel fixes them or allows fewer")
    add("--stack-size", type=int, default=0, metavar="BYTES", help="GPU_LIMIT_STACK_SIZE")
    add("--limit", type=int, default=10, metavar="SECONDS", help="CPU time for each kernel")
    add("--free-width", action="store_true", help="leave every subgroup size to the driver, for comparison")
    add("--each", action="store_true", help="print a row for each kernel")
    add("--listings", action="store_true", help="write the drivers' IR and assembly to stderr")
    add("paths", nargs="*", type=Path, metavar="PATH", help="bundles, generated headers and folders of them")
    options = parser.parse_args()
    options.paths = options.paths or [options.build / folder for folder in DEFAULT_FOLDERS]
    needs = {"mesa": "run scripts/fetch-mesa.sh", "test/mesa/mesa-compile": "build the target mesa-compile"}
    options.chip = options.chip or DEFAULT_CHIPS
    if any(CHIPS[name].driver is ANV for name in options.chip):
        needs["test/mesa/libintel-shim.so"] = "install libdrm-dev, and build the target mesa-compile"
    for path, remedy in needs.items():
        if not (options.build / path).exists():
            parser.error(f"there is no '{options.build / path}': {remedy}")
    for path in options.paths:
        if not path.exists():
            parser.error(f"there is no '{path}'")
    return options


def main() -> int:
    options = read_options()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        kernels = find_kernels(options.paths, options.kernel, Path(folder))
        if not kernels:
            sys.exit("no kernel for Vulkan was found")
        runs = {name: pool.submit(check_chip, name, kernels, options) for name in options.chip}
    results_by_chip = {name: run.result()[0] for name, run in runs.items()}
    for name, results in results_by_chip.items() if options.each else ():
        print_kernels(name, results)
    print_summary(results_by_chip)
    faults = [fault for run in runs.values() for fault in run.result()[1]]
    for fault in faults:
        print(f"FAILED: {fault}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
