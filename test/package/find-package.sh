#!/bin/bash
# A project finds a moved installation and another project's installed device library. Paths have spaces.
# shellcheck source=test/package/common.sh
. "$(dirname "$0")/common.sh"

need ninja
prefix="$work/moved here"
install_and_move
! grep -rlF -e "$source" -e "$build" -e "$work" "$prefix/lib/cmake" "$prefix/lib/pkgconfig" ||
    fail "an installed file names an absolute path"
copy_projects

quietly cmake -S library -B library/build -DCMAKE_PREFIX_PATH="$prefix"
quietly cmake --install library/build --prefix "$work/digits"
mv digits "digits moved"
rm -r library

quietly cmake -S consumer -B "built here" -G Ninja -DCMAKE_PREFIX_PATH="$prefix;$work/digits moved"
check_consumer "built here/consumer" cmake --build "built here"
