#!/bin/bash
# A plain Makefile takes a moved installation from pkg-config.
# shellcheck source=test/package/common.sh
. "$(dirname "$0")/common.sh"

need make pkg-config
install_and_move
copy_projects
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
check_consumer consumer/consumer make -C consumer KERNEL_FLAGS=--target=cpu

read -ra flags < <(pkg-config --cflags --libs cgpu-shared)
quietly cc -Ilibrary/include -DDIGITS_BASE=10 consumer/main.c library/digits.c "${flags[@]}" -o shared
expect libcgpu.so.0 readelf --dynamic shared
expect "copied 45, host 15" env -i LD_LIBRARY_PATH="$prefix/lib" ./shared
