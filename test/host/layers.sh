#!/bin/bash
# No files of the host library call each other in a circle.
#
# usage: layers.sh OBJECT...
set -euo pipefail

# Each line is a symbol and an object file.
symbols() {
    nm --print-file-name --format=posix "$@" | awk '{ print $2, $1 }' | sort
}

export LC_ALL=C
calls=$(join -o 1.2,2.2 <(symbols --undefined-only "$@") <(symbols --defined-only --extern-only "$@"))
[[ -n $calls ]] || {
    echo "no calls between the files were found" >&2
    exit 1
}
tsort <<<"$calls" >/dev/null
