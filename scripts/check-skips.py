#!/usr/bin/env python3
"""Fails if a run of CTest skipped anything that a list does not expect: a whole test, or a part of one that passed."""

import argparse
import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from xml.etree import ElementTree

SKIP_LINE = re.compile(r"^ *(?:(\w+: ))?skipped:? (.*)", re.M)
CUT_OUTPUT = "The rest of the test output was removed"


def read_expected(path: Path) -> list[tuple[str, str]]:
    lines = [line for line in path.read_text().splitlines() if line.strip() and not line.startswith("#")]
    return [(test, reason) for test, reason in (line.split(maxsplit=1) for line in lines)]


def find_skips(results: Path) -> Iterator[tuple[str, str]]:
    tests = list(ElementTree.parse(results).iter("testcase"))
    if not tests:
        sys.exit(f"{results} has no tests")
    for test in tests:
        name, output = test.attrib["name"], test.findtext("system-out", "")
        reasons = [backend + " ".join(reason.split()) for backend, reason in SKIP_LINE.findall(output)]
        if CUT_OUTPUT in output:
            reasons.append("(its output was cut, and may hide a skip)")
        if not reasons and test.get("status") in ("notrun", "disabled"):
            reasons.append("(it gave no reason)")
        yield from ((name, reason) for reason in dict.fromkeys(reasons))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("expected", type=Path, help="on each line, a pattern for the test and one for the reason")
    parser.add_argument("results", type=Path, help="what ctest --output-junit wrote")
    arguments = parser.parse_args()
    expected, skips = read_expected(arguments.expected), list(find_skips(arguments.results))
    surprises = [
        (name, reason)
        for name, reason in skips
        if not any(fnmatchcase(name, test) and fnmatchcase(reason, pattern) for test, pattern in expected)
    ]
    for name, reason in surprises:
        print(f"FAILED: {arguments.expected} does not expect this skip: {name}  {reason}")
    print(f"{len(skips) - len(surprises)} expected skips, {len(surprises)} others")
    return 1 if surprises else 0


if __name__ == "__main__":
    sys.exit(main())
