#!/usr/bin/env bash
# gdb stops on a kernel's source line, in a loop and in a fiber, and shows its variables and callers.
# usage: gdb.sh PROGRAM
set -u
# shellcheck source=expect.sh
. "$(dirname "$0")/expect.sh"
command -v gdb >/dev/null || { echo "skipped: no gdb"; exit 77; }

output=$(ASAN_OPTIONS=detect_leaks=0 gdb -nx -batch -ex 'set breakpoint pending on' \
    -ex 'tbreak kernels/debugged.c:200 if i == 37' -ex 'tbreak kernels/debugged.c:300 if i == 41 && !misbehave' \
    -ex run -ex 'print i' -ex 'print data[36]' \
    -ex continue -ex 'print i' -ex 'set scheduler-locking step' -ex step -ex backtrace \
    -ex continue "$1" 2>&1)
if grep -q 'ptrace: Operation not permitted' <<<"$output"; then echo "skipped: gdb may not trace here"; exit 77; fi
expect "$output" 'fill \(data=.*debugged\.c:200' '^.1 = 37$' '^.2 = 1$' '^.3 = 41$' \
    '^#0 +store \(cells=.*, index=41\) at .*debugged\.c:100' '^#1 .*fill_after_barrier \(.*debugged\.c:300' \
    'exited normally'
