#!/bin/sh
# workloads.sh CGPU-BENCH LAVAPIPE-FOLDER: on small inputs, each untuned kernel gives the twin's result on lavapipe.
set -eu

[ -d "$2" ] || {
    echo "skipped: $2 is missing"
    exit 77
}
VK_DRIVER_FILES=$(echo "$2"/share/vulkan/icd.d/*.json)
export VK_DRIVER_FILES
results=$(env -u CGPU_VULKAN_VALIDATE "$1" --tsv --quick --no-peers everyday:vulkan atomic_double:vulkan path_tracer)
echo "$results"
# Every line has a time of ours, so none was skipped.
echo "$results" | awk -F '\t' '$5 + 0 <= 0 { exit 1 } END { if (NR < 60) exit 1 }'
