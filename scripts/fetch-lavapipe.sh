#!/bin/sh
# Puts a current lavapipe (Mesa's Vulkan driver for CPUs) and the validation layers of its time into FOLDER/lavapipe,
# where cgpu and the tests look for them. Going without is not an error: the Vulkan tests then report a skip.
#
# usage: scripts/fetch-lavapipe.sh [FOLDER]      (build/ by default)
set -eu

prefix=${1:-$(dirname "$0")/../build}/lavapipe

installed() {
    ls "$prefix"/share/vulkan/icd.d/lvp_icd*.json >/dev/null 2>&1
}

give_up() {
    echo "$1: without another Vulkan device, the Vulkan tests will be skipped." >&2
    exit 0
}

install() {
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
}

if installed; then exit 0; fi
command -v micromamba >/dev/null || give_up "micromamba is not on the PATH, so lavapipe was not fetched"

# micromamba takes a relative prefix for the name of an environment.
mkdir -p "$(dirname "$prefix")"
prefix=$(cd "$(dirname "$prefix")" && pwd)/lavapipe

echo "Fetching lavapipe into $prefix"
if ! install 'mesa-lavapipe>=25' vulkan-validation-layers && ! install 'mesa-lavapipe>=25' || ! installed; then
    rm -rf "$prefix"
    give_up "micromamba could not install mesa-lavapipe"
fi

# The layer's manifest names its library with no folder, and the loader would find the system's.
for manifest in "$prefix"/share/vulkan/explicit_layer.d/*.json; do
    if [ -f "$manifest" ]; then sed -i 's|"libVkLayer|"../../../lib/libVkLayer|' "$manifest"; fi
done
