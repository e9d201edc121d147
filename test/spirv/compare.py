"""Compares random C programs on Vulkan with the same programs on the host, and validates each module.

usage: compare.py BUILD own|csmith FIRST_SEED COUNT [--level=0] [--level=2] [--keep FOLDER]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import generate

SKIPPED = 77
BATCH = 10
THREADS = 19  # As in program.h.
CSMITH_OPTIONS = "--no-argc --concise --max-funcs 3 --max-block-depth 3 --max-array-dim 2 --max-expr-complexity 5"
CSMITH_HEADERS = "/usr/include/csmith"
CSMITH_SECONDS = 0.5


def run(*command: str | Path, seconds: float = 600, folder: Path | None = None) -> str:
    """Returns the output, or raises CalledProcessError or TimeoutExpired."""
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=seconds, cwd=folder).stdout


class Comparison:
    def __init__(self, build: Path, compiler: str, levels: list[int], folder: Path) -> None:
        self.tools, self.compiler, self.levels, self.folder = build.resolve() / "bin", compiler, levels, folder
        self.flags = ["-w", f"-I{Path(__file__).resolve().parent}", f"-I{CSMITH_HEADERS}"]
        self.agreed = 0
        self.failed = 0

    def on_host(self, source: Path, seconds: float = 60) -> list[str]:
        program = source.with_suffix("")
        run(self.compiler, *self.flags, "-ffp-contract=off", "-fsigned-char", source, "-o", program, "-lm")
        return run(program, seconds=seconds).splitlines()

    def on_vulkan(self, source: Path, level: int, launch: list[str]) -> list[str]:
        module = source.with_suffix(f".O{level}.spv")
        run(self.tools / "cgpu-cc", *self.flags, f"-O{level}", "--target=vulkan", "--emit=spv", source, "-o", module)
        run("spirv-val", "--target-env", "vulkan1.2", module)
        return run(self.tools / "cgpu", "run", "--backend", "vulkan", *launch, module).splitlines()

    def compare(self, source: Path, seeds: list[int], expected: list[str], launch: list[str]) -> None:
        wrong: set[int] = set()
        for level in self.levels:
            try:
                actual = self.on_vulkan(source, level, launch)
            except subprocess.SubprocessError as error:
                print(f"{source.name} at -O{level}: {error}\n{getattr(error, 'stderr', '')}")
                actual = []
            for place, seed in enumerate(seeds):
                if actual[place : place + 1] != expected[place : place + 1]:
                    print(f"seed {seed} at -O{level}: {actual[place : place + 1]} is not {expected[place]}", flush=True)
                    wrong.add(seed)
        self.failed += len(wrong)
        self.agreed += len(seeds) - len(wrong)

    def own(self, seeds: list[int]) -> None:
        for start in range(0, len(seeds), BATCH):
            some = seeds[start : start + BATCH]
            text, kernels = generate.batch(some)
            source = self.folder / f"own_{some[0]}.c"
            source.write_text(text)
            launch = ["--block", str(THREADS), *(word for kernel in kernels for word in ("--kernel", kernel))]
            self.compare(source, some, self.on_host(source), launch)

    def csmith(self, seeds: list[int]) -> None:
        for seed in seeds:
            source = self.folder / f"csmith_{seed}.c"
            source.write_text(run("csmith", "--seed", str(seed), *CSMITH_OPTIONS.split(), folder=self.folder))
            try:
                self.compare(source, [seed], self.on_host(source, CSMITH_SECONDS), [])
            except subprocess.TimeoutExpired:
                print(f"seed {seed}: left out, since it may never end")


def missing_part(build: Path, generator: str) -> str | None:
    if generator == "csmith" and not (shutil.which("csmith") and Path(CSMITH_HEADERS).is_dir()):
        return "Csmith is not installed"
    with tempfile.NamedTemporaryFile("w", suffix=".c") as empty:
        empty.write("int main(void) {}\n")
        empty.flush()
        trial = subprocess.run(
            [build / "bin/cgpu", "run", "--backend", "vulkan", empty.name], check=False, capture_output=True, text=True
        )
    is_required = "vulkan" in os.environ.get("CGPU_REQUIRE", "")
    return trial.stderr if trial.returncode and "cgpu-cc" not in trial.stderr and not is_required else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("generator", choices=["own", "csmith"])
    parser.add_argument("first", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--level", type=int, action="append", help="an optimization level; 0 and 2 by default")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the programs")
    parser.add_argument("--cc", default="cc", help="the host's compiler")
    arguments = parser.parse_args()
    if reason := missing_part(arguments.build, arguments.generator):
        print(f"skipped: {reason}")
        return SKIPPED

    # Each of these modules runs once, so none is worth a place in the user's caches.
    os.environ.update(CGPU_VULKAN_CACHE="0", MESA_SHADER_CACHE_DISABLE="true")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        comparison = Comparison(arguments.build, arguments.cc, arguments.level or [0, 2], folder)
        seeds = list(range(arguments.first, arguments.first + arguments.count))
        (comparison.own if arguments.generator == "own" else comparison.csmith)(seeds)
    print(f"{comparison.agreed} programs agree with the host, and {comparison.failed} do not")
    return 1 if comparison.failed or not comparison.agreed else 0


if __name__ == "__main__":
    sys.exit(main())
