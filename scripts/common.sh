# shellcheck shell=bash
# Shared by the scripts: installs what is missing, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${LAUNCHFIT_BUILD_DIR:-$root/build}

has_command() { command -v "$1" >/dev/null; }

# Also looks under CMAKE_PREFIX_PATH, as CMake will.
has_header() {
  local prefix prefixes flags=()
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
  for prefix in ${prefixes[@]+"${prefixes[@]}"}; do flags+=("-I$prefix/include"); done
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" |
    "${CXX:-c++}" ${flags[@]+"${flags[@]}"} -x c++ -E - >/dev/null 2>&1
}

is_present() {
  case $1 in
    compiler) has_command "${CXX:-c++}" ;;
    cmake) has_command cmake ;;
    make) has_command make || has_command ninja ;;
    catch2) has_header catch2/catch_test_macros.hpp || has_header catch2/catch.hpp ;;
    benchmark) has_header benchmark/benchmark.h ;;
    cli11) has_header CLI/CLI.hpp ;;
    json) has_header nlohmann/json.hpp ;;
    png) has_header png.h ;;
    jpeg) has_header jpeglib.h ;;
    arm_compiler) has_command aarch64-linux-gnu-g++ ;;
    qemu) has_command qemu-aarch64 ;;
  esac
}

# The package that provides $1 under the package manager $2.
package_for() {
  local apt dnf pacman
  read -r _ apt dnf pacman < <(grep "^$1 " <<'TABLE'
compiler      g++                    gcc-c++                    gcc
cmake         cmake                  cmake                      cmake
make          make                   make                       make
catch2        catch2                 catch-devel                catch2
benchmark     libbenchmark-dev       google-benchmark-devel     benchmark
cli11         libcli11-dev           cli11-devel                cli11
json          nlohmann-json3-dev     json-devel                 nlohmann-json
png           libpng-dev             libpng-devel               libpng
jpeg          libjpeg-dev            libjpeg-turbo-devel        libjpeg-turbo
arm_compiler  g++-aarch64-linux-gnu  gcc-c++-aarch64-linux-gnu  aarch64-linux-gnu-gcc
qemu          qemu-user              qemu-user                  qemu-user
TABLE
  )
  case $2 in
    dnf) echo "$dnf" ;;
    pacman) echo "$pacman" ;;
    *) echo "$apt" ;;
  esac
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the named needs that are missing. Fails if any is still missing afterwards.
provide() {
  local need manager packages=()
  for manager in apt-get dnf pacman none; do has_command "$manager" && break; done
  for need in "$@"; do
    is_present "$need" || packages+=("$(package_for "$need" "$manager")")
  done
  [ ${#packages[@]} = 0 ] && return

  [ "$manager" = none ] || echo "Installing with $manager: ${packages[*]}"
  case $manager in
    apt-get)
      as_root apt-get -qq -o Acquire::Retries=0 update || true
      as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y install "${packages[@]}" >/dev/null ;;
    dnf) as_root dnf -q -y install "${packages[@]}" ;;
    pacman) as_root pacman -S --needed --noconfirm "${packages[@]}" ;;
  esac || true

  for need in "$@"; do
    is_present "$need" && continue
    echo "Could not install $(package_for "$need" "$manager")." \
      "Install it yourself, or add its prefix to CMAKE_PREFIX_PATH." >&2
    return 1
  done
}

# configure CMAKE_OPTION...
configure() {
  local generator=()
  if [ ! -f "$build/CMakeCache.txt" ] && [ -z "${CMAKE_GENERATOR:-}" ] && has_command ninja; then
    generator=(-G Ninja)
  fi
  cmake -S "$root" -B "$build" ${generator[@]+"${generator[@]}"} -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@"
}

# One job per core, but at most one per 1.5 GB: a Jetson has more cores than memory for nvcc.
job_count() {
  local by_memory
  by_memory=$(awk '/^MemTotal/ { print int($2 / 1500000) }' /proc/meminfo)
  echo $((by_memory < 1 ? 1 : by_memory < $(nproc) ? by_memory : $(nproc)))
}

# compile [--target NAME...]
compile() { cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(job_count)}" "$@"; }
