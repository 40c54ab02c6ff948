#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
source tools/setup.sh

usage() {
  cat <<'END'
./build.sh            build build/psim
./build.sh demo       install what is missing, build, and run an example instrument
./build.sh test       install what is missing, build, and run all tests
./build.sh test gpu   the same with the tests' rays traced on a GPU; without one they fail
./build.sh package    install what is missing, and make a .deb and a .tar.gz in build-portable/
./build.sh configure  install what is missing, and set up build/ with the tests, but compile nothing

PSIM_CMAKE_ARGS              more options for CMake, such as "-DPSIM_ARCH=x86-64-v3 -DPSIM_CUDA=OFF"
PSIM_NEXUS_PYTHON            a Python with the packages of tools/environment.yml, to use for the tests
MCSTAS                       McStas's folder of resources, to test with its example instruments too
CMAKE_BUILD_PARALLEL_LEVEL   compilers at once; by default as many as cores and memory allow
END
}

DEBIAN_PACKAGES=(
  g++ cmake ninja-build libboost-program-options-dev libfmt-dev libgmock-dev libgtest-dev libhdf5-dev
  libeigen3-dev libssl-dev libtomlplusplus-dev libxsimd-dev nlohmann-json3-dev python3-plotly
  gemmi-dev tao-pegtl-dev libgsl-dev
  libopenmpi-dev openmpi-bin libmcpl-dev libncrystal-data libncrystal-dev libxrl-dev zlib1g-dev
)

# The argument is ON to build the tests too, or OFF.
configure() {
  local preset=release options
  [[ ${CI:-} == true && $1 == ON ]] && preset=ci
  read -ra options <<<"${PSIM_CMAKE_ARGS:-}"
  cmake --preset "$preset" -DPSIM_TESTS="$1" "${options[@]}"
}

give_up() {
  say "$1"
  say "on Debian or Ubuntu, './build.sh demo' installs: ${DEBIAN_PACKAGES[*]}"
  say "elsewhere, or without root, the head of environment.yml says what to do"
  exit 1
}

# Installs nothing if what is there will do, as in a conda environment or with a cluster's modules.
set_up() {
  if ! configure "$1" &>/dev/null; then
    rm -f build/CMakeCache.txt
    if command -v apt-get >/dev/null; then
      install_packages "${DEBIAN_PACKAGES[@]}" || give_up "the packages could not be installed"
    fi
  fi
}

build() {
  configure "$1" || give_up "CMake cannot set up the build"
  cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(parallel_jobs)}"
}

find_nexus_readers() {
  local prefix
  [[ -z ${PSIM_NEXUS_PYTHON:-} ]] || return 0
  if prefix=$(conda_environment tools/environment.yml); then
    export PSIM_NEXUS_PYTHON=$prefix/bin/python
  elif [[ ${CI:-} == true ]]; then
    exit 1
  else
    say "the tests in Python, and those with other programs' NeXus readers, are NOT run; all others are"
  fi
}

# Only its example instruments and data are used, so it stays off PATH.
find_mcstas() {
  [[ ${CI:-} == true && -z ${MCSTAS:-} ]] || return 0
  MCSTAS=$(conda_environment validation/mcstas-environment.yml)/share/mcstas/resources
  export MCSTAS
}

run_tests() {
  find_mcstas
  set_up ON
  build ON
  find_nexus_readers
  ctest --test-dir build --verbose --no-tests=error --parallel "${CTEST_PARALLEL_LEVEL:-$(nproc)}"
}

# For other machines, and so not for this one's processor.
make_packages() {
  local options
  read -ra options <<<"${PSIM_CMAKE_ARGS:-}"
  if [[ -z ${CONDA_PREFIX:-} ]] && command -v apt-get >/dev/null; then
    install_packages "${DEBIAN_PACKAGES[@]}" "${PACKAGING_PACKAGES[@]}" || give_up "the packages could not be installed"
  fi
  cmake --preset portable -DPSIM_TESTS=OFF "${options[@]}" || give_up "CMake cannot set up the build"
  cmake --build build-portable --target package --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(parallel_jobs)}"
}

case "$*" in
  "") build OFF ;;
  demo)
    set_up OFF
    build OFF
    demo=(build/psim run chopper_spectrometer --output build/demo.nxs --force)
    say "running ${demo[*]}"
    "${demo[@]}"
    ;;
  package) make_packages ;;
  configure)
    set_up ON
    configure ON || give_up "CMake cannot set up the build"
    ;;
  test) run_tests ;;
  "test gpu") PSIM_TEST_BACKEND=gpu run_tests ;;
  help | -h | --help) usage ;;
  *)
    say "build.sh does not know '$*'"
    usage >&2
    exit 2
    ;;
esac
