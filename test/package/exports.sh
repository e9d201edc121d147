#!/bin/bash
# The libraries export what the headers declare and nothing else, and need libc alone.
# shellcheck source=test/package/common.sh
. "$(dirname "$0")/common.sh"

install_and_move
cat "$prefix"/include/gpu/*.h >headers
echo 'GPU_API gpu_error_record_(' >>headers # For cgpu::algorithms.

exported() {
    nm --defined-only --extern-only --just-symbols "$@" | grep -vE '^$|:$' | sort -u
}
grep -v '^ *#' headers | tr '\n' ' ' | grep -oE 'GPU_API [^;(]*\(' | grep -oE '\w+\($' | tr -d '(' | sort -u >declared
[[ $(wc -l <declared) -gt 50 ]] || fail "the headers' declarations were not found"

exported "$prefix/lib/libcgpu.a" >static
exported --dynamic "$prefix/lib/libcgpu.so" | diff static - || fail "the two forms of libcgpu export different names"
exported "$prefix"/lib/libcgpu*.a | diff declared - || fail "the exports (>) are not the headers' declarations (<)"
check_needs_libc_alone "$prefix/lib/libcgpu.so"
check_needs_libc_alone "$prefix/bin/cgpu"
