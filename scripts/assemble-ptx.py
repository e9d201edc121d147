#!/usr/bin/env python3
"""Gives ptxas the PTX of every bundle, generated header and bare image under some folders.

No test runs PTX without a GPU, so this is what shows that NVIDIA's compiler takes it.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bundles import images_of

PTX_START = b"//cgpu image "
SEPARATE_COMPILATION = b"\n// cgpu-separate-compilation "
SECONDS_FOR_EACH = 600


@dataclass
class Image:
    file: Path
    architecture: str
    text: bytes


def find_ptx(folders: list[Path]) -> Iterator[Image]:
    for path in sorted(path for folder in folders for path in folder.rglob("*")):
        if not path.name.endswith((".gpu", ".gpu.h", ".ptx")):
            continue
        for text in images_of(path):
            if text.startswith(PTX_START) and (target := re.search(rb"^\.target (\w+)", text, re.M)):
                yield Image(path, target[1].decode(), text.rstrip(b"\0"))


def distinct(images: list[Image]) -> list[Image]:
    """Keeps the newest of those that differ only in their manifest and in the lines that name the architecture."""
    by_code = {}
    for image in sorted(images, key=lambda image: int(re.sub(r"\D", "", image.architecture))):
        by_code[re.sub(rb"(?m)^(//|\.target |\.version ).*\n", b"", image.text)] = image
    return sorted(by_code.values(), key=lambda image: -len(image.text))


def assemble(ptxas: str, image: Image) -> str | None:
    """Returns what is wrong, if anything."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "image.ptx")
        source.write_bytes(image.text)
        command = [ptxas, f"-arch={image.architecture}", str(source), "-o", str(source.with_suffix(".cubin"))]
        if SEPARATE_COMPILATION in image.text:
            command.append("--compile-only")
        try:
            result = subprocess.run(command, capture_output=True, text=True, timeout=SECONDS_FOR_EACH, check=False)
        except subprocess.TimeoutExpired:
            return f"no end after {SECONDS_FOR_EACH} s"
    return f"status {result.returncode}\n{result.stderr[:1000]}" if result.returncode else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ptxas", default="ptxas", help="the assembler; by default the one on the PATH")
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    if not shutil.which(arguments.ptxas):
        parser.error(f"there is no program '{arguments.ptxas}'")
    for folder in arguments.folders:
        if not folder.is_dir():
            parser.error(f"there is no folder '{folder}'")

    found = list(find_ptx(arguments.folders))
    images = distinct(found)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        faults = list(pool.map(lambda image: assemble(arguments.ptxas, image), images))
    for image, fault in zip(images, faults, strict=True):
        if fault:
            print(f"FAILED: {image.file} for {image.architecture}: {fault}")
    print(f"{len(found)} PTX images, {len(images)} distinct, {sum(map(bool, faults))} refused by ptxas")
    return 0 if images and not any(faults) else 1


if __name__ == "__main__":
    sys.exit(main())
