#!/usr/bin/env bash
# Target IDs, and what cgpu-cc refuses for AMD. usage: options.sh CGPU-CC LLVM-READOBJ
set -euo pipefail
compiler=$1 readobj=$2
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

fail() {
    echo "$*" >&2
    exit 1
}

# accepts ARCHITECTURE PATTERN...: each pattern is in what llvm-readobj says of the object.
accepts() {
    local architecture=$1 pattern
    shift
    "$compiler" --emit=hsaco --amdgpu-arch="$architecture" small.c -o out.hsaco
    "$readobj" --file-headers --notes out.hsaco >said
    for pattern in "amdgcn-amd-amdhsa--$architecture" "$@"; do
        grep -q -- "$pattern" said || fail "the object for $architecture lacks '$pattern'"
    done
}

# refuses SOURCE ARCHITECTURE PATTERN
refuses() {
    local status=0
    "$compiler" --target=hip --amdgpu-arch="$2" "$1" -o refused.gpu 2>said || status=$?
    [ $status -eq 1 ] || fail "$1 for $2 ended with status $status"
    grep -q -- "$3" said || fail "$1 for $2: '$3' is not in: $(cat said)"
    [ ! -e refused.gpu ] || fail "$1 for $2 left a bundle"
}

cat >small.c <<'END'
#include <gpu.h>
GPU_KERNEL void width(uint32_t *out) { *out = gpu_warp_size(); }
END
cat >crowded.c <<'END'
#include <gpu.h>
GPU_KERNEL void crowded(uint32_t *out) {
    GPU_SHARED uint32_t cells[16385];
    cells[out[0]] = out[1];
    out[2] = cells[out[3]];
}
END

accepts gfx90a:sramecc+:xnack- SRAMECC_ON XNACK_OFF 'wavefront_size: 64'
accepts gfx942:xnack+ SRAMECC_ANY XNACK_ON
accepts gfx900 MACH_AMDGCN_GFX900 'wavefront_size: 64'
accepts gfx1010:xnack- XNACK_OFF 'wavefront_size: 32'

refuses small.c gfx999 "unknown architecture 'gfx999'.*gfx942"
refuses small.c sm_80 "unknown architecture 'sm_80'"
refuses small.c gfx9-generic "unknown architecture 'gfx9-generic'.*gfx11-generic"
refuses small.c gfx11-generic:xnack- 'gfx11-generic takes no features'
refuses small.c gfx1100:xnack- 'gfx1100 takes no features'
refuses small.c gfx900:sramecc+ 'gfx900 takes only :xnack'
refuses small.c gfx90a:xnack "cannot use ':xnack'"
refuses small.c gfx90a:xnack+:xnack- "cannot use ':xnack-'"
refuses crowded.c gfx942 "crowded.*65540.*65536"
