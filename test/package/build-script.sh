#!/bin/bash
# What build.sh installs, and with which program, on machines that are made of mock commands.
# shellcheck source=test/package/common.sh
. "$(dirname "$0")/common.sh"

export machine=$work/machine

# mock NAME [SCRIPT]: a command that notes each call, and then runs the script.
mock() {
    # shellcheck disable=SC2016 # The mock expands it.
    printf '#!/bin/sh\necho "${0##*/} $*" >>"$machine/calls"\n%s\n' "${2:-}" >"$machine/bin/$1"
    chmod +x "$machine/bin/$1"
}

# add_package NAME: puts on the machine what that package of Debian's has.
# shellcheck disable=SC2016 # The mocks expand these.
add_package() {
    local llvm=$machine/llvm-${1//[^0-9]/} files=()
    case $1 in
    llvm-*-dev)
        mock "llvm-config-${1//[^0-9]/}" "case \$1 in --version) echo ${llvm##*-}.1.0 ;; --bindir) echo $llvm/bin ;;
            --includedir) echo $llvm/include ;; esac"
        files=("$llvm/include/llvm-c/Core.h")
        ;;
    clang-*) mkdir -p "$llvm/bin" && mock "../${llvm##*/}/bin/clang" "echo $llvm/resources" ;;
    lld-*) files=("$llvm/bin/ld.lld") ;;
    libclang-rt-*) files=("$llvm/resources/include/sanitizer/asan_interface.h") ;;
    libclang-*) files=("$llvm/include/clang-c/Index.h") ;;
    libmpfr-dev) files=("$machine/mpfr.h") ;;
    ninja-build) mock ninja ;;
    cmake) mock cmake '[ "$1" != --version ] || echo cmake version 3.25.1' ;;
    esac
    for file in "${files[@]}"; do mkdir -p "${file%/*}" && touch "$file"; done
}

llvm() { echo "llvm-$1-dev clang-$1 lld-$1 libclang-$1-dev libclang-rt-$1-dev"; }

# new_machine USER_ID PACKAGES: it has every need but those that add_package knows.
# shellcheck disable=SC2016 # The mocks expand these.
new_machine() {
    rm -rf "$machine"
    mkdir -p "$machine"/{bin,cgpu}
    cp -r "$source"/{build.sh,scripts} "$machine/cgpu"
    for program in awk basename cat chmod cut dirname env grep head ls mkdir paste rm sed sort touch; do
        ln -s "$(command -v $program)" "$machine/bin"
    done
    for program in gcc pkg-config python3 spirv-val glslangValidator; do mock $program; done
    mock id "echo $1"
    mock cc '! grep -q mpfr.h || [ -e "$machine/mpfr.h" ]'
    for package in $2; do add_package "$package"; done
}

# add_apt PATTERN: an apt-get whose distribution lacks the packages that match.
add_apt() {
    mock apt-get
    sed -i "1s|.*|#!$BASH|" "$machine/bin/apt-get"
    cat >>"$machine/bin/apt-get" <<END
$(declare -f mock add_package)
[[ ! \$* =~ $1 ]] || exit 100
if [[ \$2 == -y ]]; then for package; do add_package "\$package"; done; fi
END
}

# shellcheck disable=SC2016 # The mock expands it.
add_conda() { mock "$1" 'mkdir -p "$5/bin"'; }

build_sh() {
    : >"$machine/calls"
    env -i machine="$machine" PATH="$machine/bin" CMAKE_OPTIONS="${options:-}" "$machine/cgpu/build.sh" "$@" </dev/null
}
fails() { ! "$@"; }
called() { grep -qE -- "$1" "$machine/calls" || fail "$(cat "$machine/calls")"$'\n'"$what: no call matches '$1'"; }
not_called() { ! grep -E -- "$1" "$machine/calls" || fail "$what: a call matches '$1'"; }

but_llvm='cmake ninja-build libmpfr-dev'
toolchain=$machine/cgpu/build/toolchain
extras='libspirv-cross-c-shared-dev vulkan-validationlayers'

for release in 22 23; do
    what="everything is there, with LLVM $release, for a user without sudo"
    new_machine 1000 "$but_llvm $(llvm $release)"
    add_apt nothing
    quietly build_sh
    not_called '^apt-get'
    called "^cmake -S .*CONFIG=$machine/bin/llvm-config-$release"
    called '^cmake --build'
done

what="a whole LLVM 23 goes before a part of 22, unless that one is named"
add_package llvm-22-dev
quietly build_sh
called '^cmake -S .*llvm-config-23'
options=-DCGPU_LLVM_CONFIG=$machine/bin/llvm-config-22 expect 'apt-get install clang-22 lld-22 ' fails build_sh

what="root installs only what is missing"
new_machine 0 "cmake llvm-23-dev clang-23 libclang-23-dev libclang-rt-23-dev"
add_apt nothing
quietly build_sh
called "^apt-get install -y .*recommends ninja-build lld-23 libmpfr-dev $extras\$"
quietly build_sh
not_called '^apt-get'

what="with sudo, on a distribution that has LLVM 23 alone"
new_machine 1000 "$but_llvm"
add_apt '-22|validationlayers'
# shellcheck disable=SC2016 # The mock expands it.
mock sudo '[ "$1" = -n ] || exec "$@"'
quietly build_sh
called "^sudo .* apt-get install -y .*recommends $(llvm 23)\$"
called '^cmake -S .*llvm-config-23'

for client in micromamba mamba conda; do
    what="sudo refuses, and there is $client"
    new_machine 1000 "$but_llvm"
    add_apt nothing
    mock sudo false
    add_conda $client
    quietly build_sh
    not_called apt-get
    called "^$client create .*--prefix $toolchain --override-channels --channel conda-forge gcc .* llvmdev=22 "
    called "^cmake -S .*CONFIG=$toolchain/bin/llvm-config"
    quietly build_sh
    not_called "^sudo|--prefix $toolchain"
    called "^cmake -S .*CONFIG=$toolchain/bin/llvm-config"
done

what="the distribution has no such LLVM"
new_machine 0 cmake
add_apt '-2[23]'
add_conda micromamba
quietly build_sh
not_called '^apt-get install -y'
called "^micromamba create .*--prefix $toolchain"

what="--no-install"
new_machine 0 "cmake ninja-build $(llvm 22)"
add_apt nothing
add_conda micromamba
expect $'apt-get install libmpfr-dev\n' build_sh --no-install
not_called '^apt-get|^micromamba'

what="--conda"
quietly build_sh --conda
not_called '^apt-get'
called "^micromamba create .*--prefix $toolchain"

what="conda-forge cannot be reached, and cmake is too old"
new_machine 1000 "ninja-build $(llvm 22)"
mock cmake 'echo cmake version 3.9.6'
# shellcheck disable=SC2016 # The mock expands it.
mock conda 'mkdir -p "$5"; false'
expect $'apt-get install cmake libmpfr-dev\n' fails build_sh
expect 'cmake 3.21 or later' fails build_sh
not_called '^cmake -S'
[[ ! -e $toolchain ]] || fail "$what: a part of the toolchain is left"

what="--conda with no client"
rm "$machine/bin/conda"
expect 'needs micromamba, mamba or conda' fails build_sh --conda
