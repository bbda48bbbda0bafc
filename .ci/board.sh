# shellcheck shell=bash disable=SC2154
# Stands in for a freshly flashed board: its compilers, CMake and Python, no package manager, and none of the
# libraries that this machine has. Downloads come from their real addresses.

# shellcheck source=tests/scripts/bare_path.sh
source tests/scripts/bare_path.sh

# flash_board GCC_VERSION CMAKE_VERSION PYTHON_VERSION ARCHITECTURES
flash_board() {
  local compiler cmake tool
  need make wget ccache
  compiler=$(gnu_compiler "$1")
  cmake=$(old_cmake "$2")
  board_cuda=$(cuda_toolkit 11.2)

  rm -rf "${build:?}/bin" "$build/build"
  bare_path "$build/bin"
  for tool in make wget ccache git; do ln -s "$(command -v $tool)" "$build/bin"; done
  ln -s "$(old_python "$3")/bin/python" "$build/bin/python3"
  for tool in gcc g++ cc c++ ar ranlib ld nm strip; do ln -s "${compiler%g++}$tool" "$build/bin/$tool"; done
  ln -s "$cmake"/bin/{cmake,ctest} "$build/bin"
  cat >"$build/board.cmake" <<'CMAKE'
set(CMAKE_IGNORE_PREFIX_PATH / /usr /usr/local)
set(LAUNCHFIT_WARNINGS_AS_ERRORS ON CACHE BOOL "")
CMAKE
  board=(PATH="$build/bin" HOME="$HOME" MAKEFLAGS=--keep-going CUDA_HOME="$board_cuda" CUDAARCHS="$4"
    CMAKE_TOOLCHAIN_FILE="$build/board.cmake" LAUNCHFIT_BUILD_DIR="$build/build")
  mapfile -t -O ${#board[@]} board < <(env | grep -iE '^(CCACHE_|PIP_|SSL_CERT_|REQUESTS_CA_|(https?|no)_proxy=)')
}

# on_board [VARIABLE=VALUE...] COMMAND...
on_board() { (cd "$build" && env -i "${board[@]}" "$@" 2>&1) | tee "$build/output.log" | sed '/^\[ *[0-9]*%\]/d'; }

expect_said() { for words in "$@"; do grep -qF "$words" "$build/output.log" || fail "It never said: $words"; done; }
