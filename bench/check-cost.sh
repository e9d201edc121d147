#!/bin/bash
# Prints how many times as long each of the everyday kernels takes with --checked, and on cuda also unchecked under
# compute-sanitizer. Build the target check-cost first. A DIVISOR shrinks the work, for a slow device.
#
# usage: bench/check-cost.sh BUILD-FOLDER BACKEND [DIVISOR]
set -euo pipefail
[[ $# == [23] ]] || { echo "usage: $0 BUILD-FOLDER BACKEND [DIVISOR]" >&2; exit 2; }
export CGPU_BACKEND=$2
timer=$1/bin/cgpu-time-workloads bundles=$1/lib/check-cost divisor=${3:-1}
times=$(mktemp -d)
trap 'rm -r "$times"' EXIT

builds=(plain checked)
for build in "${builds[@]}"; do "$timer" "$bundles/$build.gpu" "$divisor" >"$times/$build"; done
if [[ $2 == cuda ]] && command -v compute-sanitizer >/dev/null; then
    compute-sanitizer --tool memcheck --error-exitcode 1 --log-file /dev/stderr "$timer" "$bundles/plain.gpu" \
        "$divisor" >"$times/sanitizer"
    builds+=(sanitizer)
elif [[ $2 == cuda ]]; then
    echo "skipped: there is no compute-sanitizer" >&2
fi

for build in "${builds[@]:1}"; do
    paste -d ' ' "$times/plain" "$times/$build" | awk '{ print $4 / $2, $1 }' | sort -g | awk -v build="$build" '
        { printf "%-10s %-24s %8.2f\n", build, $2, $1; ratio[NR] = $1; logs += log($1); under += $1 < 3 }
        END { printf "%s: geometric mean %.2f, median %.2f, worst %.2f; %d of %d under 3\n", build, exp(logs / NR),
                     (ratio[int((NR + 1) / 2)] + ratio[int(NR / 2) + 1]) / 2, ratio[NR], under, NR }'
done
