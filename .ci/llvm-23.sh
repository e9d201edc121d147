#!/bin/bash
# Makes FOLDER an LLVM 23 that cgpu can be built with, on a Debian that has LLVM 22.
#
# Debian's stable releases have no LLVM 23, and some mirrors of conda-forge have only its clang and libraries. Those do
# all of the compiling. The C headers, lld and the tools that read object files are 22's.
#
# usage: .ci/llvm-23.sh FOLDER
set -euo pipefail
# shellcheck source=scripts/conda.sh
. "$(dirname "$0")/../scripts/conda.sh"

prefix=$(realpath -m "$1")
[[ ! -x $prefix/bin/llvm-config ]] || exit 0
conda_create "$prefix" clang-23 libclang13=23
cd "$prefix"
ln -s clang-23 bin/clang
ln -s libclang.so.13 lib/libclang.so
ln -s "$(llvm-config-22 --bindir)"/{ld.lld,llvm-{ar,objcopy,objdump,readobj}} bin

headers=$(llvm-config-22 --includedir)
mkdir -p include/llvm
cp -rL "$headers"/{llvm-c,clang-c} include
cp -rL "$headers/llvm/Config" include/llvm
sed -i -E '/\((M68k|Xtensa)\)/d' include/llvm/Config/*.def # Debian alone builds these targets.

cat >bin/llvm-link <<'END'
#!/bin/bash
# usage: llvm-link FILE... -o OUTPUT
others=()
for file in "${@:2:$# - 3}"; do others+=(-mlink-bitcode-file "$file"); done
exec "$(dirname "$0")/clang" -cc1 -triple nvptx64-nvidia-cuda -emit-llvm-bc -disable-llvm-passes -x ir "$1" \
    "${others[@]}" -o "${!#}"
END
cat >bin/llvm-config <<END
#!/bin/sh
case \$1 in
--version) $prefix/bin/clang -dumpversion ;;
--bindir) echo $prefix/bin ;;
--includedir) echo $prefix/include ;;
--libdir) echo $prefix/lib ;;
esac
END
chmod +x bin/llvm-{link,config}
