#!/bin/bash
# The folder's run script, on stand-ins for tests that end in each way.
#
# usage: check_report.sh CGPU
set -euo pipefail
folder=$(mktemp -d -t 'cgpu folder XXXXXX')
trap 'rm -rf "$folder"' EXIT
cp "$(dirname "$0")/run" "$folder"
mkdir "$folder/bin"
cp "$1" "$folder/bin/cgpu"

# add_test NAME BACKENDS SCRIPT
add_test() {
    printf '#!/bin/sh\n%s\n' "$3" >"$folder/bin/$1"
    chmod +x "$folder/bin/$1"
    echo "$1 $2 bin/$1" >>"$folder/tests.txt"
}

# expect STATUS 'TEXT|TEXT...' ARGUMENT...
expect() {
    local status=0 report parts part
    report=$(CGPU_DISABLE=cuda,hip,vulkan "$folder/run" --logs "$folder/logs" "${@:3}" 2>&1) || status=$?
    IFS='|' read -ra parts <<<"$2"
    for part in "${parts[@]}"; do
        if [[ $status != "$1" || $report != *"$part"* ]]; then
            echo "run ${*:3}: expected status $1 and '$part', and got $status and: $report"
            exit 1
        fi
    done
}

add_test good-plain cpu 'env | grep -qx CGPU_BACKEND=cpu'
add_test good-counted cuda,cpu 'echo "skipped: one: no room"; echo "3 passed, 0 failed, 1 skipped"'
add_test good-elsewhere vulkan 'exit 1'
add_test skipped cpu 'echo "skipped: too big"; exit 77'
add_test wrong cpu 'echo noise; echo "a.c:7:F:tests:sum:0: 2 is not 3"; echo "1 passed, 2 failed, 0 skipped"; exit 1'
add_test crashed cpu 'echo "5 passed, 0 failed, 0 skipped"; kill -SEGV $$'
add_test endless cpu 'trap "trap - TERM; kill 0" TERM; sleep 100 & wait' # As Check does.

expect 0 'cpu 0.|4 passed, 0 failed, 1 skipped|skipped in good-counted: one: no room|PASSED' --backend cpu 'good-*'
expect 1 '10 passed, 3 failed, 2 skipped|FAILED wrong|2 is not 3|FAILED crashed' --backend cpu 'good-*' '*ed' wrong
expect 1 'FAILED endless: no end after 1 s' --backend cpu --seconds 1 endless
expect 1 '0 passed, 0 failed, 1 skipped|FAILED' --backend cpu skipped
expect 1 'no device: cuda|FAILED' --backend cuda,cpu good-plain
expect 77 'no usable GPU'
expect 2 'no test matches' absent
expect 2 "no backend 'metal'" --backend metal
