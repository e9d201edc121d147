# shellcheck shell=sh
# For build.sh: finds what the build needs, and takes what is missing from apt or conda-forge.
# shellcheck source=scripts/conda.sh
. scripts/conda.sh

llvm_releases='22 23' # The first is preferred.
toolchain=$PWD/build/toolchain

# How to look for each need, and for what; its package on Debian; and on conda-forge. @ stands for LLVM's release.
needs="
compiler  cc                              build-essential   gcc
program   gcc                             build-essential   gcc
cmake     3.21                            cmake             cmake
program   ninja                           ninja-build       ninja
program   pkg-config                      pkg-config        pkg-config
program   python3                         python3           python
program   spirv-val                       spirv-tools       spirv-tools
program   glslangValidator                glslang-tools     glslang
llvm      includedir/llvm-c/Core.h        llvm-@-dev        llvmdev=@
llvm      bindir/clang                    clang-@           clang=@
llvm      bindir/ld.lld                   lld-@             lld=@
llvm      includedir/clang-c/Index.h      libclang-@-dev    clangdev=@
runtime   sanitizer/asan_interface.h      libclang-rt-@-dev compiler-rt=@
header    spirv/unified1/spirv.h          spirv-headers     spirv-headers
header    vulkan/vulkan_core.h            libvulkan-dev     libvulkan-headers
header    dlpack/dlpack.h                 libdlpack-dev     dlpack
header    zlib.h                          zlib1g-dev        zlib
header    jansson.h                       libjansson-dev    jansson
header    pcre2.h                         libpcre2-dev      pcre2
header    check.h                         check             check
header    mpfr.h                          libmpfr-dev       mpfr"

# Some tests are skipped without these, which apt installs only together with a need.
extras='libspirv-cross-c-shared-dev vulkan-validationlayers'

has_compiler() { command -v "${CC:-$1}" >/dev/null; }
has_program() { command -v "$1" >/dev/null; }

has_cmake() {
    version=$(cmake --version 2>/dev/null | sed -n 's/^cmake version //p')
    [ "$(printf '%s\n' "$1" "$version" | sort -V | head -n 1)" = "$1" ]
}

has_header() {
    if has_compiler cc; then
        printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | "${CC:-cc}" -E - >/dev/null 2>&1
    else
        [ -e "/usr/include/$1" ]
    fi
}

has_llvm() { [ "$llvm_config" ] && [ -e "$("$llvm_config" "--${1%%/*}")/${1#*/}" ]; }

has_runtime() {
    has_llvm bindir/clang && [ -e "$("$("$llvm_config" --bindir)/clang" -print-resource-dir)/include/$1" ]
}

# Prints the llvm-configs to try: the one that CMAKE_OPTIONS names, or else the last build's and those on the PATH.
llvm_candidates() {
    echo "${CMAKE_OPTIONS:-}" | sed -n 's/.*-DCGPU_LLVM_CONFIG[:A-Z]*=\([^ ]*\).*/\1/p' | grep . && return
    sed -n 's/^CGPU_LLVM_CONFIG:[A-Z]*=//p' build/CMakeCache.txt 2>/dev/null || true
    for release in $llvm_releases; do command -v "llvm-config-$release" || true; done
    command -v llvm-config || true
}

# Sets llvm_config and llvm_release from the first whole installation, or else from the first that is partly there.
find_llvm() {
    best='' llvm_release=${llvm_releases%% *}
    while read -r llvm_config; do
        release=$("$llvm_config" --version 2>/dev/null | cut -d . -f 1)
        case " $llvm_releases " in *" $release "*) ;; *) continue ;; esac
        if has_llvm bindir/clang && has_llvm bindir/ld.lld && has_llvm includedir/llvm-c/Core.h &&
            has_llvm includedir/clang-c/Index.h; then
            llvm_release=$release
            return
        fi
        [ "$best" ] || best=$llvm_config llvm_release=$release
    done <<END
$(llvm_candidates)
END
    llvm_config=$best
}

# Sets `missing` to the rows of `needs` that this machine lacks.
find_missing() {
    find_llvm
    missing=$(echo "$needs" | while read -r kind name packages; do
        [ -z "$kind" ] || "has_$kind" "$name" </dev/null || echo "$kind $name $packages"
    done)
}

# packages ROWS COLUMN RELEASE
packages() {
    echo "$1" | awk -v column="$2" 'NF && !seen[$column]++ { print $column }' | sed "s/@/$3/" | paste -s -d ' ' -
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# sudo may ask for a password only at a terminal.
can_be_root() {
    [ "$(id -u)" = 0 ] || { has_program sudo && { sudo -n true 2>/dev/null || { [ -t 0 ] && sudo -v; }; }; }
}

apt_has() { apt-get install --simulate -qq --no-install-recommends "$@" >/dev/null 2>&1; }

# Installs all that is missing, or nothing.
# shellcheck disable=SC2086 # The lists are split into words on purpose.
install_with_apt() {
    has_program apt-get && can_be_root || return 1
    as_root apt-get update -qq || true # One broken source does not spoil the others.
    releases=$llvm_releases
    [ -z "$llvm_config" ] || releases=$llvm_release
    for release in $releases; do
        wanted=$(packages "$missing" 3 "$release")
        apt_has $wanted || continue
        if apt_has $extras; then wanted="$wanted $extras"; fi
        echo "Installing $wanted"
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $wanted >/dev/null
        find_missing
        [ -z "$missing" ]
        return
    done
    return 1
}

# It takes everything, since conda-forge's compilers have a C library of their own, and do not mix with the system's.
# shellcheck disable=SC2046 # The list is split into words on purpose.
install_with_conda() {
    conda_client >/dev/null || return 1
    echo "Fetching a toolchain from conda-forge into $toolchain"
    conda_create "$toolchain" $(packages "$needs" 4 "${llvm_releases%% *}") || return 1
    rm -f build/CMakeCache.txt # It names the system's tools.
    touch "$toolchain/complete"
}

use_conda_toolchain() {
    export PATH="$toolchain/bin:$PATH" CC="$toolchain/bin/gcc" CMAKE_PREFIX_PATH="$toolchain"
    export PKG_CONFIG_LIBDIR="$toolchain/lib/pkgconfig:$toolchain/share/pkgconfig"
    llvm_config=$toolchain/bin/llvm-config
    CMAKE_OPTIONS="-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON ${CMAKE_OPTIONS:-}"
}

report_missing() {
    echo "The build needs these, and did not find them:"
    echo "$missing" | sed "s/@/$llvm_release/g" | awk '
        BEGIN { format = "  %-34s %s\n"; printf format, "", "Debian'\''s package" }
        $1 == "cmake" { $2 = "cmake " $2 " or later" }
        $1 == "llvm" || $1 == "runtime" { sub(/^(bin|include)dir\//, "", $2); $2 = "LLVM'\''s " $2 }
        { printf format, $2, $3 }'
    echo "LLVM may be release $(echo "$llvm_releases" | sed 's/ / or /'). Where apt has them, root can run:"
    echo "  apt-get install $(packages "$missing" 3 "$llvm_release")"
    echo "With micromamba, mamba or conda on the PATH, './build.sh --conda' needs no root."
}

# provide_toolchain any|conda|none: sets llvm_config, and the environment for cmake. The word limits what may install.
provide_toolchain() {
    if [ -e "$toolchain/complete" ]; then
        use_conda_toolchain
        return
    fi
    if [ "$1" = conda ]; then
        install_with_conda || {
            echo "--conda needs micromamba, mamba or conda on the PATH, and it must reach conda-forge." >&2
            exit 1
        }
        use_conda_toolchain
        return
    fi
    find_missing
    if [ -z "$missing" ]; then
        return
    elif [ "$1" = none ]; then
        report_missing >&2 # cmake decides, since its options may name other places or leave parts out.
    elif install_with_apt; then
        return
    elif install_with_conda; then
        use_conda_toolchain
    else
        report_missing >&2
        exit 1
    fi
}
