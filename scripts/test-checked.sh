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
logs=build/checked/logs
rm -rf "$logs"
build/checked/device-tests/run --backend "$backends" --logs "$PWD/$logs" "$@" || true

# Some tests must fail in such a build. host-api counts a block's bytes, library-modules a kernel's needs, and
# device-language and spirv-locals its stack. The sweep lets a warp's sum wrap, and spirv-convergence has lanes meet
# through different calls, which the twin then reports. host-runtime and vulkan-overlap fill a pool to its limit, with no
# room for guards, and expect no wait before a launch.
awk '$3 != 0 && $3 != 77 && $2 !~ /^(host-api|library-modules|device-language|sweep-devices|sweep-reference)$/ &&
     $2 !~ /^(spirv-convergence|spirv-locals|host-runtime|vulkan-overlap)$/ {
         print "unexpected failure:", $1, $2; failed = 1 }
     END { exit failed || !NR }' "$logs/results.txt"
# matrix-misuse prints the reports that it provokes.
if grep -E --exclude='*-matrix-misuse.log' 'invalid access|cannot end' "$logs"/*.log; then exit 1; fi
echo "no false report"
