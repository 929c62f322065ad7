# What the scripts share. Sourcing it moves to the project's root.
# shellcheck shell=bash

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# No GPU toolchain: these build the core and the host backends.
HOST_PACKAGES=(g++ cmake ninja-build libhwy-dev libspdlog-dev libxbyak-dev libtbb-dev libcli11-dev nlohmann-json3-dev)

TEST_PACKAGES=(catch2 bsdutils git pkgconf)
CI_PRESET_PACKAGES=(hipcc libamdhip64-dev librocprim-dev ocl-icd-opencl-dev pocl-opencl-icd
    libthrust-dev libips4o-dev clang abigail-tools dpkg-dev file gfortran python3-numpy python3-dev python3-venv
    libopenmpi-dev openmpi-bin)
SANITIZER_PACKAGES=(clang-22 libclang-rt-22-dev llvm-22 clang libomp-dev)

# Fixed versions, since each formats and warns differently. Before 22, clang-tidy spent most of its time in the
# system's headers.
# shellcheck disable=SC2034
LINT_PACKAGES=(git shellcheck clang-format-16 clang-tidy-22 clang-tools-22)

# What outlives a checkout, beside ccache's own folder. Each entry is keyed on all of its inputs.
CACHE=${XDG_CACHE_HOME:-~/.cache}/libpar-checks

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

# debian_root FOLDER [mmdebstrap's options] makes a Debian 12, or $DEBIAN_SUITE, there, with this machine's settings for fetching.
debian_root() {
    mkdir -p "$(dirname "$1")"
    mmdebstrap --quiet "--aptopt=$(apt-config dump Acquire | grep -E '^Acquire::(Check-|https?::)' || echo '#')" \
        "${@:2}" "${DEBIAN_SUITE:-bookworm}" "$1"
}

# It instruments the SIMD kernels in a third of the time that g++ 12 or clang 14 takes. Its own OpenMP package would
# replace the machine's, so it borrows the default clang's.
use_clang_22() {
    install_packages "${SANITIZER_PACKAGES[@]}"
    mkdir -p build/openmp
    local resources
    resources=$(clang -print-resource-dir)
    ln -sf "$resources/include/omp.h" "$resources/../../libomp.so" build/openmp
    export CC=clang-22 CXX=clang++-22 CPATH=$PWD/build/openmp LIBRARY_PATH=$PWD/build/openmp
}

fetch_newest_packages() {
    [[ ! -d build/newest-packages ]] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "The preset newest needs micromamba" >&2
        exit 1
    fi
    # Unbounded, the solver prefers the newest fmt with an old spdlog.
    micromamba create -q -y -p "$PWD/build/newest-packages" -c conda-forge libhwy xbyak tbb-devel 'spdlog>=1.17' catch2
}

# Unpacked in a folder, so that the machine needs no second architecture.
fetch_aarch64_packages() {
    install_packages g++-aarch64-linux-gnu qemu-user mmdebstrap
    [[ ! -d build/aarch64-packages ]] || return 0
    debian_root build/aarch64-packages --variant=extract --architectures=arm64 \
        --include=libhwy-dev,libspdlog-dev,libtbb-dev,catch2
}

# It makes build/python, which builds, tests and lints the Python package. Each version warns differently.
prepare_python() {
    local packages=(mypy==1.18.2 nanobind==2.10.2 numpy==2.4.6 pytest==8.4.2 ruff==0.14.0)
    [[ $(cat build/python/packages 2>/dev/null) != "${packages[*]}" ]] || return 0
    install_packages python3-venv
    /usr/bin/python3 -m venv build/python
    build/python/bin/pip install --quiet "${packages[@]}"
    echo "${packages[*]}" >build/python/packages
}

# prepare PRESET installs what its build and its tests need, and chooses its compiler.
prepare() {
    install_packages "${HOST_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
    case $1 in
    ci) install_packages "${CI_PRESET_PACKAGES[@]}"; prepare_python ;;
    clang) install_packages clang libomp-dev ;;
    sanitize* | races-host) use_clang_22 ;;
    newest) fetch_newest_packages ;;
    aarch64) fetch_aarch64_packages ;;
    esac
}

# build PRESET [TARGET...]
build() {
    local preset=$1 launcher=""
    shift
    if command -v ccache >/dev/null; then launcher=ccache; fi
    export CCACHE_BASEDIR=$PWD # so that checkouts in different folders share the cache
    export CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros # no second pass, and precompiled headers
    cmake --preset "$preset" "-DCMAKE_C_COMPILER_LAUNCHER=$launcher" "-DCMAKE_CXX_COMPILER_LAUNCHER=$launcher" \
        "-DPar_POCL_CACHE=$CACHE/pocl"
    cmake --build --preset "$preset" --parallel "$(nproc)" ${1:+--target "$@"}
}

# run_tests PRESET [CTEST ARGUMENT...]
run_tests() { ctest --preset "$1" --parallel 2 "${@:2}"; }
