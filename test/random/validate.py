#!/usr/bin/env python3
"""Gives spirv-val the SPIR-V of each bundle in some folders."""

import argparse
import runpy
import subprocess
import sys
from pathlib import Path

SPIRV_MAGIC = (0x07230203).to_bytes(4, "little")
images_of = runpy.run_path(str(Path(__file__).resolve().parents[2] / "scripts/bundles.py"))["images_of"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spirv-val", default="spirv-val", metavar="PATH")
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    bundles = sorted(bundle for folder in options.folders for bundle in folder.glob("*.gpu"))
    modules = [(bundle, image) for bundle in bundles for image in images_of(bundle) if image.startswith(SPIRV_MAGIC)]
    refused = 0
    for bundle, module in modules:
        if subprocess.run([options.spirv_val, "--target-env", "vulkan1.2", "-"], input=module, check=False).returncode:
            print(f"FAILED: {bundle}")
            refused += 1
    print(f"{len(modules)} SPIR-V modules, {refused} refused by spirv-val")
    return 0 if modules and not refused else 1


if __name__ == "__main__":
    sys.exit(main())
