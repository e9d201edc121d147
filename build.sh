#!/bin/sh
# Installs what is missing, builds cgpu into build/, and runs, tests or measures it.
set -eu
cd "$(dirname "$0")"

usage() {
    cat <<'END'
usage: ./build.sh [--no-install | --conda] [COMMAND [ARGUMENT]...]

  (none)        build everything into build/
  run           build the tools and the path tracer, and run it on the best device
  test          build everything, and run every test; arguments go to ctest
  device-tests  build build/device-tests/, a folder of tests for any machine with a GPU driver
  bench         build the benchmark and its peers, and run it; arguments go to cgpu-bench

What is missing comes from apt, as root or with sudo. Failing that, a whole toolchain comes from conda-forge into
build/toolchain, with micromamba, mamba or conda. CMAKE_OPTIONS is passed to cmake.

  --no-install  install and fetch nothing
  --conda       take the toolchain from conda-forge, whatever this machine has
END
}

# shellcheck source=scripts/toolchain.sh
. scripts/toolchain.sh

build() {
    provide_toolchain "$installer"
    [ "$installer" = none ] || scripts/fetch-lavapipe.sh build
    # shellcheck disable=SC2086 # The options are split into words on purpose.
    cmake -S . -B build -G Ninja --log-level=WARNING \
        ${llvm_config:+"-DCGPU_LLVM_CONFIG=$llvm_config"} ${CMAKE_OPTIONS:-}
    cmake --build build --target "$@"
}

installer=any
case ${1:-} in
--no-install) installer=none && shift ;;
--conda) installer=conda && shift ;;
esac
command=${1:-build}
[ $# -eq 0 ] || shift
case $command in
build) build all ;;
run)
    build cgpu cgpu-cc path-tracer
    exec build/bin/path-tracer "$@"
    ;;
test)
    build all
    export CGPU_VERIFY_EACH=1
    exec ctest --test-dir build --output-on-failure --parallel "$(nproc)" "$@"
    ;;
device-tests)
    build device-tests
    echo "Copy build/device-tests/ to a machine with a GPU, and start its 'run'."
    ;;
bench)
    build cgpu cgpu-bench cgpu-bench-peers >&2
    exec build/bin/cgpu-bench "$@"
    ;;
-h | --help) usage ;;
--version) sed -n 's/^project(cgpu VERSION \([0-9.]*\).*/cgpu \1/p' CMakeLists.txt ;;
*)
    usage >&2
    exit 2
    ;;
esac
