#!/bin/bash
# Checks the format of every file and runs the linters, after a build in build/. Paths limit clang-tidy to those.
#
# usage: scripts/lint.sh [PATH]...
set -euo pipefail
cd "$(dirname "$0")/.."

git ls-files -z '*.c' '*.h' '*.cu' | xargs -0 clang-format-22 --dry-run --Werror
git ls-files -z '*.sh' '*/run' | xargs -0 shellcheck --external-sources --source-path=SCRIPTDIR
ruff check --quiet .
ruff format --check --quiet .
git ls-files -z '*.py' ':!test' | xargs -0 mypy --strict --ignore-missing-imports --no-error-summary --cache-dir=/dev/null

# A file that CMake's own rules do not compile is a fuzzer or device code, which clang builds through commands of ours.
tidy() {
    local flags
    if [[ $1 =~ ^test/programs/cases/(variable_arrays|far_jumps|long_function)\.c$ ]]; then
        # For the kernels' own target, only cgpu-cc gets clang to take an array of variable length.
        mapfile -t flags < <(build/bin/cgpu-cc --print-flags | grep -vE '^(--target|-march|--cuda|-nogpulib)')
        clang-tidy-22 --quiet "$1" -- "${flags[@]}"
    elif [[ $1 == test/compiler/kernels/lowering.c ]]; then
        # It has a y1 of its own, which only cgpu-cc finds out by itself.
        clang-tidy-22 --quiet -p build/lint --extra-arg=-Dy1=y1 "$1"
    elif grep -qF "/$1\"" build/lint/compile_commands.json; then
        clang-tidy-22 --quiet -p build/lint --extra-arg=-Wno-unknown-warning-option "$1"
    elif [[ $1 == test/host/declarations_cuda.c ]]; then
        echo "skipped: clang-tidy on $1: there is no CUDA toolkit"
    elif [[ $1 == test/fuzz/* ]]; then
        clang-tidy-22 --quiet "$1" -- -I. -Iinclude -D_GNU_SOURCE
    else
        mapfile -t flags < <(build/bin/cgpu-cc --print-flags)
        clang-tidy-22 --quiet "$1" -- "${flags[@]}" -ffreestanding -I.
    fi 2> >(grep -v 'warnings\? generated' >&2)
}
export -f tidy

# A file that is built several ways, as the library is for the sanitizers, is checked once.
mkdir -p build/lint
python3 - <<'END'
import json

commands = {entry["file"]: entry for entry in reversed(json.load(open("build/compile_commands.json")))}
json.dump(list(commands.values()), open("build/lint/compile_commands.json", "w"), indent=0)
END
# shellcheck disable=SC2016 # The inner shell expands it.
git ls-files -- "$@" | grep '\.c$' | xargs -P "$(nproc)" -n 1 bash -c 'tidy "$1"' tidy
