#!/bin/bash
# Each public header, and a generated one, stands alone as C11 and as C++11.
# shellcheck source=test/package/common.sh
. "$(dirname "$0")/common.sh"

need gcc g++ clang-22
install_and_move
copy_projects
quietly "$prefix/bin/cgpu-cc" --target=cpu -Ilibrary/include -DDIGITS_BASE=10 consumer/weigh.c library/digits.c \
    -o "$prefix/include/weigh.gpu.h"

for header in "$prefix"/include/*.h "$prefix"/include/gpu/*.h; do
    name=${header#"$prefix/include/"}
    printf '#include <%s>\nint main(void) { return 0; }\n' "$name" >"use-${name//\//-}.c"
done
flags=(-DGPU_FOLD_NAME=sum -DGPU_FOLD_TYPE=int '-DGPU_FOLD_COMBINE(a,b)=a+b')
flags+=(-fsyntax-only -pedantic -Wall -Wextra -Wshadow -Werror -I"$prefix/include")
for compiler in gcc clang-22; do
    quietly "$compiler" "${flags[@]}" -std=c11 use-*.c
    quietly "$compiler" "${flags[@]}" -std=c++11 -xc++ use-*.c
done

cat >program.cpp <<'END'
#include <weigh.gpu.h>
int main() {
    gpu_context *context;
    gpu_module *module;
    gpu_buffer *buffer;
    return gpu_context_open(nullptr, &context) || gpu_module_load(context, weigh_image(), nullptr, &module) ||
           GPU_BUFFER_ALLOC(context, uint32_t, 1, &buffer) || weigh_launch(module, gpu_launch_linear(1, 1), buffer, 12) ||
           gpu_module_launch(module, "weigh", gpu_launch_linear(1, 1), GPU_ARGS(buffer, 99u)) ||
           gpu_context_synchronize(context);
}
END
quietly g++ -I"$prefix/include" program.cpp "$prefix/lib/libcgpu.a" -pthread -ldl -o program
expect $'device 6\ndevice 36' env CGPU_BACKEND=cpu ./program
