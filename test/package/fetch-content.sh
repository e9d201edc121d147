#!/bin/bash
# A project builds cgpu from a git URL. The repository is made here, of the sources as they now are.
# shellcheck source=test/package/common.sh
. "$(dirname "$0")/common.sh"

need cmake cc git make
mkdir repository
for entry in "$source"/*; do
    [[ -e $entry/CMakeCache.txt || $entry == "$build" ]] || cp -r "$entry" repository
done
quietly git -C repository init --initial-branch=main
quietly git -C repository add .
quietly git -C repository -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -m Sources
copy_projects

quietly cmake -S consumer -B out -G "Unix Makefiles" -DCGPU_URL="file://$work/repository" -DCGPU_KERNEL_TARGETS=cpu
check_consumer out/consumer cmake --build out --target consumer --parallel "$(nproc)"
