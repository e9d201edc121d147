#!/usr/bin/env bash
# AddressSanitizer finds a kernel's overruns with their lines, and nothing in a run that has none.
# usage: asan.sh PROGRAM
set -u
# shellcheck source=expect.sh
. "$(dirname "$0")/expect.sh"

for ASAN_OPTIONS in detect_stack_use_after_return={0,1}; do
    export ASAN_OPTIONS
    output=$("$1" none 2>&1) || { printf '%s\n\nFAILED: a correct run\n' "$output"; exit 1; }
    if grep -E 'ASan|Sanitizer' <<<"$output"; then exit 1; fi
done
store='#0 .* in store .*debugged\.c:100'
expect "$("$1" buffer 2>&1)" heap-buffer-overflow "$store" '#1 .*debugged\.c:200' '252-byte region'
expect "$("$1" buffer-in-fiber 2>&1)" heap-buffer-overflow "$store" '#1 .*debugged\.c:300'
expect "$("$1" global 2>&1)" global-buffer-overflow "$store" '#1 .*debugged\.c:201' "variable 'table'"
expect "$("$1" private 2>&1)" stack-buffer-overflow "$store" '#1 .*debugged\.c:301'
expect "$("$1" shared 2>&1)" heap-buffer-overflow "$store" '#1 .*debugged\.c:302' '16-byte region'
