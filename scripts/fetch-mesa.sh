#!/bin/sh
# Unpacks Debian's current Mesa, its no-op DRM shims and all that they need into FOLDER/mesa, for
# scripts/mesa-compile.py. It needs apt but not root, and installs nothing.
#
# usage: scripts/fetch-mesa.sh [FOLDER]      (build/ by default)
set -eu

release=trixie
prefix=${1:-$(dirname "$0")/../build}/mesa
if [ -d "$prefix" ]; then exit 0; fi

# shellcheck disable=SC2016 # The name is apt's to expand.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
[ -n "$mirror" ] || {
    echo "apt has no lists from a Debian mirror. This script needs Debian, after apt-get update." >&2
    exit 1
}

mkdir -p "$prefix.partial"
work=$(cd "$prefix.partial" && pwd)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/archives/partial" "$work/empty"
: >"$work/status"
for suite in $release $release-backports; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
done >"$work/sources.list"

# With an empty list of installed packages, apt downloads every dependency, down to the C library.
private_apt() {
    apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts="$work/empty" \
        -o Dir::State::Lists="$work/lists" -o Dir::State::Status="$work/status" -o Dir::Cache="$work" \
        -o Acquire::Languages=none -o Debug::NoLocking=true "$@"
}

echo "Fetching Mesa from $release-backports into $prefix"
private_apt update
private_apt install --download-only --no-install-recommends -t $release-backports mesa-vulkan-drivers mesa-drm-shim
for package in "$work"/archives/*.deb; do dpkg-deb --extract "$package" "$work/root"; done
mv "$work/root" "$prefix"
