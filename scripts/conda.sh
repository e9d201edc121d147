# shellcheck shell=sh
# Takes packages from conda-forge, with whichever of its clients is there.

# Prints the client's path, or fails.
conda_client() {
    command -v micromamba || command -v mamba || command -v conda
}

# conda_create FOLDER PACKAGE...: makes a new environment, or fails and leaves nothing.
conda_create() (
    # micromamba takes a relative prefix for the name of an environment.
    mkdir -p "$(dirname "$1")"
    folder=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
    shift
    rm -rf "$folder"
    "$(conda_client)" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" || {
        rm -rf "$folder"
        exit 1
    }
)
