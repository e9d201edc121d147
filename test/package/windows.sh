#!/bin/bash
# Cross-builds cgpu and a consumer for Windows, and runs them under Wine where that is installed.
# shellcheck source=test/package/common.sh
. "$(dirname "$0")/common.sh"

need x86_64-w64-mingw32-gcc ninja
cross=(-G Ninja --toolchain "$source/cmake/mingw-w64.cmake" -DCGPU_KERNEL_TARGETS=vulkan)
quietly cmake -S "$source" -B windows "${cross[@]}" -DCMAKE_BUILD_TYPE=None -DCGPU_WARNINGS_AS_ERRORS=ON
quietly cmake --build windows
quietly cmake --install windows --prefix "$prefix"
copy_projects
quietly cmake -S library -B library/build "${cross[@]}" -DCMAKE_PREFIX_PATH="$prefix"
quietly cmake --install library/build --prefix "$prefix"
quietly cmake -S consumer -B out "${cross[@]}" -DCGPU_CC="$build/bin/cgpu-cc" -DCMAKE_PREFIX_PATH="$prefix"
quietly cmake --build out

for file in "$prefix/bin/cgpu.exe" "$prefix/bin/libcgpu.dll" out/consumer.exe; do
    ! x86_64-w64-mingw32-objdump -p "$file" | grep 'DLL Name' | grep -viE 'kernel32|msvcrt' ||
        fail "$file needs a library that Windows does not have"
done

need wine
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml="
trap 'wineserver -k || true; wineserver -w; rm -rf "$work"' EXIT
expect "cgpu 0." wine "$prefix/bin/cgpu.exe" --version
quietly "$build/bin/cgpu-cc" --target=cuda -Ilibrary/include -DDIGITS_BASE=10 consumer/weigh.c library/digits.c
expect "weigh(" wine "$prefix/bin/cgpu.exe" inspect weigh.gpu
for library in nvcuda.dll amdhip64; do
    expect $library wine "$prefix/bin/cgpu.exe" info
done
exit_test=(x86_64-w64-mingw32-gcc -static -I"$source" "$source/test/package/windows_exit.c" "$source/host/os_windows.c")
quietly "${exit_test[@]}" -shared -DIN_LIBRARY -o threads.dll
quietly "${exit_test[@]}" -o threads.exe
expect "freed, and then joined" timeout 60 wine threads.exe
# Windows has no aligned_alloc, and no buffer is made here.
quietly x86_64-w64-mingw32-gcc -shared -static -I"$source" -I"$source/include" "$source/test/mocks/driver.c" \
    '-Daligned_alloc(alignment,size)=malloc(size)' -o "$prefix/bin/nvcuda.dll"
expect "through cuda" wine "$prefix/bin/cgpu.exe" info

# Wine's vulkan-1.dll leads to the build folder's lavapipe, and needs a display.
need xvfb-run
[[ -d $build/lavapipe ]] || skip "$build/lavapipe is missing"
wineserver -k || true
wineserver -w
unset CGPU_VULKAN_VALIDATE # Windows has no layers here.
export CGPU_BACKEND=vulkan VK_DRIVER_FILES
VK_DRIVER_FILES=$(echo "$build"/lavapipe/share/vulkan/icd.d/*.json)
expect "copied 30, host 15" xvfb-run --auto-servernum wine out/consumer.exe
