#!/bin/sh
# Installs what is missing, builds cgpu into build/, and runs, tests or measures it.
set -eu
cd "$(dirname "$0")"

usage() {
    cat <<'END'
usage: ./build.sh [COMMAND [ARGUMENT]...]

  (none)   build the library, the tools and the examples into build/
  run      the same, then run the path tracer on the best device
  test     build the tests too, then run them all; arguments go to ctest
  bench    build the benchmarks too, then run them; arguments go to cgpu-bench

On Debian, missing packages are installed first. CMAKE_OPTIONS is passed to cmake.
END
}

build_packages="build-essential cmake ninja-build pkg-config clang-22 lld-22 llvm-22-dev libclang-22-dev
    spirv-headers spirv-tools libvulkan-dev libspirv-cross-c-shared-dev libdlpack-dev libstb-dev"
test_packages="check libmpfr-dev libclang-rt-22-dev glslang-tools vulkan-validationlayers python3"

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# shellcheck disable=SC2086 # The lists are split into words on purpose.
install_missing() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian, so nothing is installed. If the build fails, it lacks one of these, by their names there:"
        echo "$@"
        return
    fi
    missing=
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    echo "Installing:$missing"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null || {
        echo "build.sh: could not install$missing" >&2
        exit 1
    }
}

# shellcheck disable=SC2086
build() {
    scripts/fetch-lavapipe.sh build
    cmake -S . -B build -G Ninja --log-level=WARNING ${CMAKE_OPTIONS:-} "$@"
    cmake --build build
}

command=${1:-build}
[ $# -eq 0 ] || shift
# shellcheck disable=SC2086
case $command in
build | run)
    install_missing $build_packages
    # A folder that already builds the tests keeps them.
    if [ -f build/CMakeCache.txt ]; then build; else build -DCGPU_BUILD_TESTS=OFF; fi
    [ "$command" = build ] || exec build/bin/path-tracer "$@"
    ;;
test)
    install_missing $build_packages $test_packages
    build -DCGPU_BUILD_TESTS=ON
    exec ctest --test-dir build --output-on-failure --parallel "$(nproc)" "$@"
    ;;
bench)
    install_missing $build_packages glslang-tools
    if [ -f build/CMakeCache.txt ]; then build -DCGPU_BUILD_BENCH=ON; else build -DCGPU_BUILD_BENCH=ON -DCGPU_BUILD_TESTS=OFF; fi >&2
    cmake --build build --target cgpu-bench-peers >&2
    exec build/bin/cgpu-bench "$@"
    ;;
-h | --help) usage ;;
--version) sed -n 's/^project(cgpu VERSION \([0-9.]*\).*/cgpu \1/p' CMakeLists.txt ;;
*)
    usage >&2
    exit 2
    ;;
esac
