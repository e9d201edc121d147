"""Compiles the C samples of the README and the manual, and follows their links.

usage: check.py BUILD [PAGE]...

A fence marked `c` is a whole file: for cgpu-cc if it has a kernel or includes <gpu.h>, and else for the host. A first
line such as `// wave.c` names it, and later samples of the page can then include "wave.gpu.h", or a named header.
A host sample named main.c is also run on the cpu backend, and must print the `output` fence that follows it, if any.
A fence marked `c kernel` or `c host` holds statements, which become the body of a function.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WARNINGS = ["-Wall", "-Werror", "-Wno-unused-variable", "-Wno-unused-but-set-variable", "-Wno-unused-function"]
STANDARD_HEADERS = ["assert.h", "inttypes.h", "math.h", "stdio.h", "stdlib.h", "string.h"]
HOST_PRELUDE = """#define CHECK(call) do { if ((call) != GPU_SUCCESS) exit(1); } while (0)
gpu_context *context; gpu_module *module; gpu_stream *stream; gpu_buffer *buffer;
"""


@dataclass
class Fence:
    line: int
    mark: str
    text: str


class Mistake(Exception):
    pass


def fences_of(page: str) -> list[Fence]:
    return [
        Fence(page.count("\n", 0, match.start()) + 2, match[2].strip(), match[3])
        for match in re.finditer(r"^( *)```([^\n]*)\n(.*?)^\1```", page, re.MULTILINE | re.DOTALL)
    ]


def includes(*, for_host: bool, folder: Path) -> str:
    """Every header that statements for the host, or for a kernel, might need."""
    headers = STANDARD_HEADERS + ([] if for_host else ["gpu.h"])
    for header in sorted((ROOT / "include/gpu").glob("*.h")):
        is_for_host = "#include <gpu/host.h>" in header.read_text() or header.name == "host.h"
        if is_for_host == for_host and header.name != "fold.h":  # That one takes parameters.
            headers.append(f"gpu/{header.name}")
    if for_host:
        headers += [header.name for header in sorted(folder.glob("*.gpu.h"))]
    return "".join(f"#include <{header}>\n" for header in headers)


def run(command: list[str], folder: Path) -> str:
    environment = {**os.environ, "CGPU_BACKEND": "cpu"}
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise Mistake(result.stdout + result.stderr + f"{Path(command[0]).name} exited with {result.returncode}")
    return result.stdout


def build_sample(fence: Fence, page: Path, folder: Path, build: Path) -> str | None:
    """Returns what the sample printed, if it is one that is run."""
    named = re.match(r"\s*// ([\w-]+\.[ch])\b", fence.text)
    name = named[1] if named else "sample.c"
    text = f'#line {fence.line} "{page}"\n{fence.text}'
    if fence.mark == "c kernel":
        text = f"{includes(for_host=False, folder=folder)}GPU_KERNEL void sample(void) {{\n{text}}}\n"
    elif fence.mark == "c host":
        text = f"{includes(for_host=True, folder=folder)}{HOST_PRELUDE}void sample(void) {{\n{text}}}\n"
    (folder / name).write_text(text)

    host_compiler = ["cc", *WARNINGS, "-I.", f"-I{ROOT}/include", name]
    if name.endswith(".h"):
        return None
    if "GPU_KERNEL" in text or "<gpu.h>" in text:
        if "GPU_KERNEL" not in text and "main(" not in text:
            (folder / name).write_text(text + "GPU_KERNEL void sample(void) {}\n")
        output = name.removesuffix(".c") + ".gpu.h" if named else "sample.gpu"
        run([str(build / "bin/cgpu-cc"), "--target=cpu", *WARNINGS, name, "-o", output], folder)
    elif name == "main.c":
        run([*host_compiler, *map(str, sorted(build.glob("lib/libcgpu-algorithms.a"))), str(build / "lib/libcgpu.a"),
             "-pthread", "-ldl", "-lm", "-o", "main"], folder)  # fmt: skip
        return run(["./main"], folder)
    else:
        run([*host_compiler, "-fsyntax-only"], folder)
    return None


def broken_links(page: Path) -> list[str]:
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\(([^):#]+)(?:#[^)]*)?\)", prose)
    return [
        f"{page}: a link leads to {target}, which is missing"
        for target in targets
        if not (page.parent / target).exists()
    ]


def check_page(page: Path, build: Path) -> tuple[int, list[str]]:
    """Returns the number of samples, and the mistakes."""
    count, mistakes, printed = 0, broken_links(page), None
    with tempfile.TemporaryDirectory() as folder:
        for fence in fences_of(page.read_text()):
            if fence.mark == "output" and printed is not None and printed != fence.text:
                mistakes.append(f"{page}:{fence.line}: the sample printed instead:\n{printed}")
            if fence.mark.split()[:1] != ["c"]:
                continue
            count += 1
            try:
                printed = build_sample(fence, page, Path(folder), build)
            except Mistake as mistake:
                printed = None
                mistakes.append(f"{page}:{fence.line}: the sample failed:\n{mistake}")
    return count, mistakes


def main() -> int:
    if not shutil.which("cc"):
        print("skipped: cc is not installed")
        return 77
    pages = [Path(name).resolve() for name in sys.argv[2:]] or sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
    results = [check_page(page, Path(sys.argv[1]).resolve()) for page in pages]
    count, mistakes = sum(count for count, _ in results), [text for _, texts in results for text in texts]
    print(*mistakes, f"{count} samples on {len(pages)} pages, {len(mistakes)} mistakes", sep="\n")
    return 1 if mistakes or not count else 0


if __name__ == "__main__":
    sys.exit(main())
