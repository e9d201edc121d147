#!/usr/bin/env python3
"""Writes random programs to a folder, with the text that gcc's build of each prints, and bundles for run-programs.

A second run over the same folder compiles only the bundles, unless the programs have changed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import calls
import cooperative
import idioms
import language
import many_calls
import unaligned

HERE = Path(__file__).resolve().parent
GENERATORS = {
    "language": language,
    "cooperative": cooperative,
    "idioms": idioms,
    "calls": calls,
    "many_calls": many_calls,
    "unaligned": unaligned,
}
HOST_FLAGS = ["-w", "-Wno-psabi", "-ffp-contract=off", "-fexcess-precision=standard", "-fsigned-char"]
CSMITH_OPTIONS = "--no-argc --concise --max-funcs 3 --max-block-depth 3 --max-array-dim 2 --max-expr-complexity 5"
CSMITH_HEADERS = "/usr/include/csmith"
CSMITH_SECONDS = 0.5


class Failure(Exception):
    pass


def run(*command: str | Path, seconds: float = 600, folder: str | None = None) -> str:
    done = subprocess.run(command, check=False, capture_output=True, text=True, timeout=seconds, cwd=folder)
    if done.returncode:
        raise Failure(f"{' '.join(map(str, command))}\nended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def generate(options: argparse.Namespace, seeds: range, scratch: str) -> str:
    if options.generator == "csmith":
        return run("csmith", "--seed", str(seeds[0]), *CSMITH_OPTIONS.split(), folder=scratch)
    generator = GENERATORS[options.generator]
    trace = [] if options.trace is None else [f"#define TRACED_THREAD {options.trace}"]
    return "\n".join(
        [*trace, f'#include "{generator.HEADER}"', *(generator.Program(seed).source() for seed in seeds), ""]
    )


def expected_text(options: argparse.Namespace, source: Path, scratch: str) -> str:
    program = Path(scratch, "program")
    compile = [*options.cc.split(), *HOST_FLAGS, source, "-o", program]
    if options.generator == "csmith":
        run(*compile, f"-I{CSMITH_HEADERS}", "-lm")
        return "== main\n" + run(program, seconds=CSMITH_SECONDS)
    run(*compile, f"-I{HERE}", f"-I{HERE / 'reference'}", HERE / "reference/launch.c", "-lm", "-pthread")
    text = run(program)
    if run(program, "reversed") != text:
        raise Failure(f"{source} has a race: its result depends on the order of its threads")
    return text


def write_source(options: argparse.Namespace, seeds: range, source: Path) -> None:
    """Writes the source and its expected text, unless both are up to date."""
    expected = source.with_suffix(".expected")
    with tempfile.TemporaryDirectory() as scratch:
        text = generate(options, seeds, scratch)
        newest_support = max(path.stat().st_mtime for path in HERE.rglob("*.[ch]"))
        is_recent = expected.exists() and expected.stat().st_mtime >= newest_support
        if not (is_recent and source.exists() and source.read_text() == text):
            expected.unlink(missing_ok=True)
            source.write_text(text)
            expected.write_text(expected_text(options, source, scratch))


def compile_bundle(options: argparse.Namespace, source: Path, level: int) -> None:
    flags = ["-w", "--verify-each", f"-O{level}", f"-I{CSMITH_HEADERS if options.generator == 'csmith' else HERE}"]
    chosen = {
        "target": options.targets,
        "cuda-arch": options.cuda_arch,
        "amdgpu-arch": options.amdgpu_arch,
        "cpu-arch": options.cpu_arch,
        "interpret": options.interpret,
    }
    flags += [f"--{name}={value}" for name, value in chosen.items() if value]
    if options.generator == "unaligned":
        flags.append("-munaligned-access")
    if options.checked:
        flags.append("--checked")
    run(options.cgpu_cc, *flags, source, "-o", source.with_suffix(f".O{level}.gpu"))


def build_batch(options: argparse.Namespace, seeds: range) -> list[str]:
    """Returns a message for each step that failed."""
    source = options.folder / f"{options.generator}_{seeds[0]}.c"
    for stale in options.folder.glob(f"{source.stem}.*.gpu"):
        stale.unlink()
    try:
        write_source(options, seeds, source)
    except Failure as failure:
        return [str(failure)]
    except subprocess.TimeoutExpired as timeout:
        if timeout.timeout != CSMITH_SECONDS:
            return [str(timeout)]
        print(f"{source.name} is left out, since it may never end")
        return []
    failures = []
    for level in options.level or [0, 2]:
        try:
            compile_bundle(options, source, level)
        except (Failure, subprocess.TimeoutExpired) as failure:
            failures.append(str(failure))
    return failures


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("generator", choices=[*GENERATORS, "csmith"])
    parser.add_argument("first_seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cgpu-cc", default="cgpu-cc", metavar="PATH")
    for name in ("--targets", "--cuda-arch", "--amdgpu-arch", "--cpu-arch"):
        parser.add_argument(name, metavar="LIST", help="passed to cgpu-cc")
    parser.add_argument("--interpret", choices=["large", "always", "never"], help="passed to cgpu-cc")
    parser.add_argument("--checked", action="store_true", help="passed to cgpu-cc")
    parser.add_argument("--level", type=int, action="append", help="an optimization level; by default 0 and 2")
    parser.add_argument("--cc", default="gcc", help="the compiler of the reference, with any flags")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--batch", type=int, default=20, help="how many programs go in one source")
    parser.add_argument("--trace", type=int, metavar="THREAD", help="make this thread print each value that it hashes")
    options = parser.parse_args()
    if options.first_seed < 0 or min(options.count, options.jobs, options.batch) < 1:
        parser.error("the seed cannot be negative, and the count, --jobs and --batch must be positive")
    return options


def main() -> int:
    options = read_options()
    options.folder.mkdir(parents=True, exist_ok=True)
    seeds = range(options.first_seed, options.first_seed + options.count)
    size = 1 if options.generator == "csmith" else options.batch
    batches = [seeds[start : start + size] for start in range(0, len(seeds), size)]
    failed = False
    with ProcessPoolExecutor(options.jobs) as pool:
        for failures in pool.map(partial(build_batch, options), batches):
            for failure in failures:
                print(failure, file=sys.stderr, flush=True)
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
