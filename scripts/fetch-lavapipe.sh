#!/bin/sh
# Puts a current lavapipe (Mesa's Vulkan driver for CPUs) and the validation layers of its time into FOLDER/lavapipe,
# where cgpu and the tests look for them. Going without is not an error: the Vulkan tests then report a skip.
#
# usage: scripts/fetch-lavapipe.sh [FOLDER]      (build/ by default)
set -eu
# shellcheck source=scripts/conda.sh
. "$(dirname "$0")/conda.sh"

prefix=${1:-$(dirname "$0")/../build}/lavapipe

installed() {
    ls "$prefix"/share/vulkan/icd.d/lvp_icd*.json >/dev/null 2>&1
}

give_up() {
    echo "$1: without another Vulkan device, the Vulkan tests will be skipped." >&2
    exit 0
}

if installed; then exit 0; fi
conda_client >/dev/null || give_up "None of micromamba, mamba and conda is on the PATH, so lavapipe was not fetched"

echo "Fetching lavapipe into $prefix"
conda_create "$prefix" 'mesa-lavapipe>=25' vulkan-validation-layers ||
    conda_create "$prefix" 'mesa-lavapipe>=25' || true
installed || give_up "mesa-lavapipe could not be installed"

# The layer's manifest names its library with no folder, and the loader would find the system's.
for manifest in "$prefix"/share/vulkan/explicit_layer.d/*.json; do
    if [ -f "$manifest" ]; then sed -i 's|"libVkLayer|"../../../lib/libVkLayer|' "$manifest"; fi
done
