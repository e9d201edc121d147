"""What the examples should give, computed without cgpu."""

import json
import math
import struct
import zlib
from array import array
from collections import Counter


def png_pixels(png: bytes) -> tuple[int, int, bytes]:
    """Decodes an 8-bit RGB PNG that has one chunk of data."""
    assert png.startswith(b"\x89PNG\r\n\x1a\n")
    width, height = struct.unpack(">II", png[16:24])
    data, stride = zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4 :]), 3 * width
    pixels, above = b"", bytearray(3 + stride)
    for start in range(0, len(data), stride + 1):
        row = bytearray(3) + data[start + 1 : start + 1 + stride]
        for i in range(3, len(row)):
            left, up, corner = row[i - 3], above[i], above[i - 3]
            paeth = min(
                (abs(up - corner), 0, left), (abs(left - corner), 1, up), (abs(left + up - 2 * corner), 2, corner)
            )[2]
            row[i] = (row[i] + (0, left, up, (left + up) // 2, paeth)[data[start]]) % 256
        pixels, above = pixels + row[3:], row
    return width, height, pixels


def outermost_star(count: int, steps: int) -> list[float]:
    places = []
    for i in range(count):
        radius, angle = math.sqrt((i + 0.5) / count), i * math.pi * (3 - math.sqrt(5))
        places.append([radius * math.cos(angle), radius * math.sin(angle), 0.05 * math.sin(i)])
    speeds = [[-y, x, 0.0] for x, y, _ in places]

    def drift() -> None:
        for place, speed in zip(places, speeds):
            place[:] = [p + 0.005 * v for p, v in zip(place, speed)]

    for _ in range(steps):
        drift()
        for place, speed in zip(places, speeds):
            for other in places:
                pull = 0.01 / count * (math.dist(place, other) ** 2 + 0.01) ** -1.5
                speed[:] = [v + pull * (o - p) for v, o, p in zip(speed, other, place)]
        drift()
    return places[-1]


def heat_plate(width: int, steps: int) -> bytes:
    """The plate as floats, with each operation rounded as C rounds it."""

    def single(x: float) -> float:
        return array("f", [x])[0]

    def is_hot(x: int, y: int) -> bool:
        return width // 4 < x < width // 2 and width // 3 < y < width * 3 // 4

    now = array("f", [100 * is_hot(x, y) for y in range(-1, width + 1) for x in range(width)])
    for _ in range(steps):
        after = now[:]
        for i in (y * width + x for y in range(1, width + 1) for x in range(1, width - 1)):
            around = single(single(now[i - 1] + now[i + 1]) + single(now[i - width] + now[i + width]))
            after[i] = now[i] + single(single(0.2) * single(around - 4 * now[i]))
        now = after
    return now[width:-width].tobytes()


def field_counts(text: bytes) -> tuple[str, list[int]]:
    """The table of fields, and the numbers of the bad lines."""
    counts: Counter[str] = Counter()
    bad = []
    for number, line in enumerate(text.removeprefix(b"\xef\xbb\xbf").split(b"\n"), 1):
        try:
            counts.update(json.loads(line.decode()).keys() if line.strip() else [])
        except (ValueError, AttributeError):
            bad.append(number)
    escapes = {ord("\\"): "\\\\"} | {code: f"\\u{code:04x}" for code in range(32)}
    rows = sorted(counts.items(), key=lambda row: (-row[1], row[0].encode()))
    return "".join(f"{count}\t{name.translate(escapes)}\n" for name, count in rows), bad
