"""Reads the images in a bundle or a generated header, for the scripts beside this."""

import ast
import re
import struct
import sys
from pathlib import Path

BUNDLE_MAGIC = b"CGPUBNDL"
IMAGE_COUNT_OFFSET, TABLE_OFFSET, ENTRY = 12, 32, struct.Struct("<QQ")


def bundle_in_header(path: Path) -> bytes:
    """The header's string has only octal escapes, which Python reads as C does."""
    return b"".join(map(ast.literal_eval, ("b" + line for line in re.findall(r'^".*"', path.read_text(), re.M))))


def images_of(path: Path) -> list[bytes]:
    data = bundle_in_header(path) if path.suffix == ".h" else path.read_bytes()
    if path.suffix == ".ptx":
        return [data]
    if not data.startswith(BUNDLE_MAGIC):
        sys.exit(f"{path}: no bundle was found in it")
    (count,) = struct.unpack_from("<I", data, IMAGE_COUNT_OFFSET)
    table = data[TABLE_OFFSET : TABLE_OFFSET + count * ENTRY.size]
    return [data[offset : offset + size] for offset, size in ENTRY.iter_unpack(table)]
