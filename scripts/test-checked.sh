#!/bin/sh
# Looks for false reports: builds the device tests in build/checked with every kernel under --checked, and runs them.
# Arguments go to the tests' `run`.
#
# usage: [BACKENDS=cpu,vulkan] scripts/test-checked.sh [ARGUMENT]...
set -eu
cd "$(dirname "$0")/.."
backends=${BACKENDS:-cpu,vulkan}
mkdir -p build/checked
[ -e build/checked/lavapipe ] || ln -sfn ../lavapipe build/checked/lavapipe
# shellcheck disable=SC2086 # The options are split into words on purpose.
cmake -S . -B build/checked -G Ninja --log-level=WARNING -DCGPU_TEST_CHECKED=ON -DCGPU_KERNEL_TARGETS="$backends" \
    ${CMAKE_OPTIONS:-}
cmake --build build/checked --target device-tests
exec build/checked/device-tests/run --backend "$backends" "$@"
