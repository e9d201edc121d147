#!/bin/bash
# An installed cgpu-cc takes LLVM from the prefix that CGPU_LLVM or the link lib/cgpu/llvm names.
# shellcheck source=test/package/common.sh
. "$(dirname "$0")/common.sh"

need ldd
install_and_move
llvm_config=$(sed -n 's/^CGPU_LLVM_CONFIG:[A-Z]*=//p' "$build/CMakeCache.txt")
bin=$("$llvm_config" --bindir)
release=$("$llvm_config" --version | cut -d . -f 1)
library=$(ldd "$prefix/bin/cgpu-cc" | awk '/libLLVM/ { print $3 }')

mkdir -p 'other llvm'/{bin,lib/clang}
ln -s "$library" 'other llvm/lib'
ln -s "$("$bin/clang" -print-resource-dir)" "other llvm/lib/clang/$release"
for program in clang ld.lld; do
    printf '#!/bin/sh\necho the other %s ran >>"%s"\nexec "%s" "$@"\n' $program "$work/ran" "$bin/$program" \
        >"other llvm/bin/$program"
    chmod +x "other llvm/bin/$program"
done
printf '#include <stdio.h>\nint main(void) { printf("%%d\\n", 6 * 7); }\n' >answer.c

# uses_the_other [VARIABLE=VALUE]
uses_the_other() {
    rm -f ran
    expect 42 env "$@" "$prefix/bin/cgpu" run --backend cpu answer.c
    expect $'the other clang ran\nthe other ld.lld ran' cat ran
}

refuses() { ! env "$@" "$prefix/bin/cgpu-cc" --target=cpu answer.c -o answer.gpu; }

uses_the_other CGPU_LLVM="$work/other llvm"
expect "there is no $work/lib/clang/$release: set CGPU_LLVM to the prefix of an LLVM $release" refuses CGPU_LLVM="$work"

ln -s "$work/other llvm" "$prefix/lib/cgpu/llvm"
uses_the_other
expect /lib/cgpu/llvm/lib/libLLVM ldd "$prefix/bin/cgpu-cc"
rm 'other llvm/bin/ld.lld'
expect "there is no $prefix/lib/cgpu/llvm/bin/ld.lld" refuses
