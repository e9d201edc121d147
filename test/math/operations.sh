#!/bin/sh
# Checks that the math library's source asks only for operations that every target does exactly.
# Usage: operations.sh FOLDER CLANG [FLAG]...
set -eu
folder=$1
shift
status=0

# refuse WHAT PATTERN TEXT: fails the test if a line of TEXT matches.
refuse() {
    if printf '%s\n' "$3" | grep -E "$2"; then
        echo "$name.c has $1" >&2
        status=1
    fi
}

exact='fma|sqrt|fabs|copysign|floor|ceil|trunc|rint|ctlz|expect|is\.fpclass|lifetime|memcpy|memset'
for name in float double soft_fma; do
    code=$("$@" --target=nvptx64-nvidia-cuda --cuda-path=/nonexistent -nogpulib -Xclang -disable-llvm-passes \
        -S -emit-llvm -o - "$folder/$name.c")
    printf '%s\n' "$code" | grep -q '^define .*fma'
    refuse "a call that targets may answer differently" '^declare' "$(printf '%s\n' "$code" | grep -vE "@(llvm\.($exact)\.|__cgpu_moderate_)")"
    refuse "an operation that some target lacks" ' (frem|i128) ' "$code"
    case $name in
    # nexttowardf takes a double by definition.
    float) refuse "a double" '^[^!]*\bdouble\b' "$(printf '%s\n' "$code" | sed '/^define .*@nexttowardf(/,/^}/d')" ;;
    soft_fma) refuse "floating-point arithmetic" '\bf(add|sub|mul|div|cmp)\b|@llvm\.fma' "$code" ;;
    esac
done
exit $status
