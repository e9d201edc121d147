# shellcheck shell=bash
# What the tests of this folder share. Each takes the build folder, and works in a new folder outside the checkout.
set -euo pipefail

build=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
# shellcheck disable=SC2034 # Some of the tests use it.
source=$(realpath "$here/../..")
work=$(mktemp -d)
prefix=$work/moved
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 77
}

# Skips the rest of the test unless each program is installed.
need() {
    for program in "$@"; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

# Runs a command, and shows its output only if it fails.
quietly() {
    "$@" >"$work/log" 2>&1 || fail "$(cat "$work/log")"$'\n'"failed: $*"
}

# expect TEXT COMMAND...: the command succeeds, and has TEXT in its output.
expect() {
    quietly "${@:2}"
    [[ $(cat "$work/log") == *"$1"* ]] || fail "$(cat "$work/log")"$'\n'"'${*:2}' did not print '$1'"
}

# Installs cgpu in one place, and moves it to $prefix.
install_and_move() {
    need cmake cc
    quietly cmake --install "$build" --prefix "$work/installed"
    mv "$work/installed" "$prefix"
}

copy_projects() {
    cp -r "$here/consumer" "$here/library" "$work"
}

# Fails unless the file needs no shared library but the C library's own.
check_needs_libc_alone() {
    local others
    others=$(readelf --dynamic "$1" | grep NEEDED | grep -vE '\[(libc|libdl|libpthread|ld-linux[^.]*)\.so' || true)
    [[ -z $others ]] || fail "$1 needs more than libc: $others"
}

# check_consumer PROGRAM BUILD_COMMAND...: builds, runs the program alone in a folder, and changes a kernel's header.
check_consumer() {
    local program=$1 weight built
    shift
    mkdir alone
    for weight in 2 3; do
        [[ $weight == 2 ]] || sed -i "s/WEIGHT 2/WEIGHT $weight/" consumer/weight.h
        quietly "$@"
        cp "$program" alone/program
        expect "device $((15 * weight))"$'\n'"copied $((15 * weight)), host 15" env -C alone -i ./program
    done
    check_needs_libc_alone "$program"
    built=$(stat --format=%y "$program")
    quietly "$@"
    [[ $(stat --format=%y "$program") == "$built" ]] || fail "the program was built again though nothing had changed"
}
