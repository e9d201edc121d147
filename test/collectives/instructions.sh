#!/bin/sh
# instructions.sh CGPU-CC KERNELS: newer cards get their own instructions from one source, and older ones do not.
set -eu

ptx=$(mktemp)
trap 'rm -f "$ptx"' EXIT

expect() {
    if grep -Eq "$2" "$ptx"; then found=with; else found=without; fi
    [ "$found" = "$1" ] || { echo "$architecture at $level came $found $2"; exit 1; }
}

for level in -O0 -O2; do
    for architecture in sm_75 sm_80; do
        "$1" "$2" "$level" --emit=ptx --cuda-arch="$architecture" -o "$ptx"
        if [ "$architecture" = sm_75 ]; then newer=without; else newer=with; fi
        expect "$newer" 'cp\.async\.cg\.shared\.global'
        expect with 'prefetch\.L2'
        expect "$newer" 'redux\.sync\.add'
    done
done
expect with 'st\.global\.(v4\.[bfu]32|v2\.[bu]64)'

# ptxas lays code out by the sense of each branch, so none may just hop over a jump.
expect with '@!%p[0-9]+ bra'
awk '$0 == hop ":" && after == 2 { print "a branch hops to " hop; exit 1 }
    /^\t@%p.* bra/ { hop = $3; sub(/;/, "", hop); after = 1; next }
    { after = after == 1 && /bra\.uni/ ? 2 : 0 }' "$ptx"
