#!/bin/bash
# Programs that were written for the release still work: built again against today's installation, and as they were
# built then, on today's shared library. Kernels are built for the twin alone.
#
# usage: test/package/released.sh BUILD_FOLDER
# shellcheck source=test/package/common.sh
. "$(dirname "$0")/common.sh"

release=ac4252c

need git ninja python3
if ! git -C "$source" cat-file -e "$release^{commit}" 2>/dev/null; then
    echo "skipped: the git history lacks the released commit, $release"
    exit 0
fi
mkdir release
git -C "$source" archive "$release" | tar -x -C release
install_and_move

configure() {
    quietly cmake -G Ninja -DCGPU_KERNEL_TARGETS=cpu -DCMAKE_BUILD_TYPE=None "$@"
}

# build_programs FOLDER CGPU_PREFIX
build_programs() {
    configure -S "$here/released" -B "$1" -DRELEASE="$work/release" -DCMAKE_PREFIX_PATH="$2" \
        -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON -DCMAKE_SKIP_RPATH=ON
    quietly cmake --build "$1"
    cp "$prefix/bin/cgpu" "$1/bin"
}

# The release's own tests judge the programs in the folder.
check_programs() {
    expect "check_field_count passed" python3 release/test/examples/check.py "$1" cpu programs
    expect "copied 30, host 15" "$1/bin/consumer"
}

build_programs rebuilt "$prefix"
check_programs rebuilt
echo "The examples and the consumer of $release build and run against today's installation."

configure -S release -B release/build -DCGPU_BUILD_TESTS=OFF
quietly cmake --build release/build
quietly cmake --install release/build --prefix "$work/released"
ln -sf libcgpu.so released/lib/libcgpu.a # The programs name the static library, and so get the shared one.
build_programs prebuilt "$work/released"

exported() {
    nm --dynamic --defined-only --just-symbols "$1/lib/libcgpu.so.0" | sort
}
lost=$(comm -23 <(exported released) <(exported "$prefix"))
[[ -z $lost ]] || fail "libcgpu.so.0 no longer exports: $lost"

rm -r released release/build
export LD_LIBRARY_PATH=$prefix/lib
expect "$prefix/lib/libcgpu.so.0" ldd prebuilt/bin/consumer
expect "U gpu_context_open" nm --dynamic prebuilt/bin/path-tracer
check_programs prebuilt
echo "Built with $release, they run on today's libcgpu.so.0."
