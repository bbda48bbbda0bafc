# shellcheck shell=bash
# Shared by the scripts: configures and builds. It needs no more than bash 4.3, as on a DRIVE PX2.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath --canonicalize-missing --no-symlinks "${LAUNCHFIT_BUILD_DIR:-$root/build}")

has_command() { command -v "$1" >/dev/null; }

fail() {
  echo "$*" >&2
  exit 1
}

# One job per core, but at most one per 1.2 GB that is free: a Jetson has more cores than memory
# for nvcc.
job_count() {
  local by_memory
  by_memory=$(awk '/^MemAvailable/ { print int($2 / 1200000) }' /proc/meminfo)
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((by_memory < 1 ? 1 : by_memory < $(nproc) ? by_memory : $(nproc)))}"
}

# configure CMAKE_OPTION...: a new build gets ninja and ccache, where they are present.
configure() (
  if has_command ninja; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  if has_command ccache; then
    for launcher in CMAKE_{C,CXX,CUDA}_COMPILER_LAUNCHER; do export "$launcher=${!launcher-ccache}"; done
  fi
  cmake -S "$root" -B "$build" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@"
)

# configure_parts PART...: turns those on. A new build has the others off, so that no script stops
# for the lack of a library that only another one uses.
configure_parts() {
  local options=()
  [ -e "$build/CMakeCache.txt" ] || options=(-DLAUNCHFIT_BUILD_{CLI,EXAMPLES,TESTS,BENCHMARKS}"=OFF")
  for part in "$@"; do options+=("-DLAUNCHFIT_BUILD_$part=ON"); done
  configure "${options[@]}"
}

# compile [--target NAME...]
compile() { cmake --build "$build" --parallel "$(job_count)" "$@"; }

build_has_cuda() { grep -q '^CMAKE_CUDA_ARCHITECTURES' "$build/CMakeCache.txt"; }

# The launchfit command needs gcc 7, which a DRIVE PX2 does not have.
has_cxx17() { echo '#include <optional>' | "${CXX:-c++}" -std=c++17 -x c++ -E - >/dev/null 2>&1; }

# shellcheck source=scripts/provide.sh
source "$root/scripts/provide.sh"
