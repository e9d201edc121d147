#!/usr/bin/env python3
"""Checks common/device_symbols.h against the device library and the public headers.

usage: symbols.py SOURCE-FOLDER LIBRARY-FOLDER LLVM-NM
"""

import re
import subprocess
import sys
from pathlib import Path

source, library, nm = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
listing = subprocess.run(
    [nm, "--format=just-symbols", *library.glob("*.bc")], check=True, capture_output=True, text=True
)
symbols = set(listing.stdout.split())
headers = "".join(path.read_text() for path in (source / "include").rglob("*.h"))
text = (source / "common/device_symbols.h").read_text()
names = set(re.findall(r'"([^"\s]+)"', re.sub(r"#define \w+_PREFIX .*", "", text)))

in_headers = set(re.findall(r'"([\w.]+)"', headers) + re.findall(r" (gpu_\w+)\(void\);", headers))
faults = [f"the other side lacks {name}" for name in names - symbols - in_headers]
faults += [f"{name} is not listed" for name in symbols - names if name.startswith("__cgpu_heap_")]
for path in (source / "compiler").rglob("*.[ch]"):
    for name in re.findall(r'"(\w+)"', path.read_text()):
        if name.startswith(("__cgpu_", "gpu_")) and name in symbols:
            faults.append(f"{path} spells out {name}")
if faults or not names:
    sys.exit("\n".join(sorted(faults)) or "no name was found")
