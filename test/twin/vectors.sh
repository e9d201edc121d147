#!/usr/bin/env bash
# A guarded kernel, with pointers or with slices, becomes a loop of unmasked vector instructions on each processor.
# usage: vectors.sh CGPU_CC LLVM_OBJDUMP
set -eu
here=$(dirname "$0")
# shellcheck source=expect.sh
. "$here/expect.sh"
image=$(mktemp)
trap 'rm -f "$image"' EXIT

while read -r architecture store; do
    "$1" --emit=so --cpu-arch="$architecture" "$here/kernels/saxpy.c" -o "$image"
    for kernel in with_pointers with_int_index with_slices; do
        expect "$("$2" --disassemble-symbols="__cgpu_run_$kernel" "$image")" "$store"
    done
done <<'END'
x86_64-linux-gnu movups.%xmm[0-9]+, .*\(
x86_64-linux-gnu+avx2 vmovups.%ymm[0-9]+, .*\(
x86_64-linux-gnu+avx512 vmovups.%ymm[0-9]+, .*\(
aarch64-linux-gnu st[rp].q[0-9]+
END

# So does one with barriers or warp calls, whose consecutive addresses need no gather.
while read -r architecture product; do
    "$1" --emit=so --cpu-arch="$architecture" "$here/kernels/cooperation.c" -o "$image"
    code=$("$2" --disassemble "$image")
    expect "$code" "$product"
    if grep -E 'gather|scatter' <<<"$code"; then exit 1; fi
done <<'END'
x86_64-linux-gnu+avx2 vmulps.*%ymm
x86_64-linux-gnu+avx512 vmulps.*%zmm
aarch64-linux-gnu fmul.v[0-9]+\.4s
END
