# What the scripts share. Sourcing it moves to the project's root.
# shellcheck shell=bash

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# No GPU toolchain: these build the core and the host backends.
# shellcheck disable=SC2034
HOST_PACKAGES=(g++ cmake ninja-build libhwy-dev libspdlog-dev libtbb-dev libcli11-dev nlohmann-json3-dev)

# shellcheck disable=SC2034
DEVICE_PACKAGES=(hipcc libamdhip64-dev librocprim-dev ocl-icd-opencl-dev pocl-opencl-icd)

# Installs those of the packages that are missing, and says which.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here, so these are taken to be installed: $*"
        return
    fi
    local missing=() package
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    echo "Installing missing packages: ${missing[*]}"
    local as_root=()
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "That needs root. As root, run: apt-get install ${missing[*]}" >&2
            exit 1
        fi
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# debian_root FOLDER [mmdebstrap's options] makes a Debian 12 there, with this machine's settings for fetching.
debian_root() {
    mkdir -p "$(dirname "$1")"
    mmdebstrap --quiet "--aptopt=$(apt-config dump Acquire | grep -E '^Acquire::(Check-|https?::)' || echo '#')" \
        "${@:2}" bookworm "$1"
}

# build PRESET [TARGET...]
build() {
    local preset=$1 launcher=""
    shift
    if command -v ccache >/dev/null; then launcher=ccache; fi
    export CCACHE_BASEDIR=$PWD # so that checkouts in different folders share the cache
    export CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros # no second pass, and precompiled headers
    cmake --preset "$preset" "-DCMAKE_C_COMPILER_LAUNCHER=$launcher" "-DCMAKE_CXX_COMPILER_LAUNCHER=$launcher"
    cmake --build --preset "$preset" --parallel "$(nproc)" ${1:+--target "$@"}
}
