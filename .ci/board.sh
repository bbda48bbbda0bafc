# shellcheck shell=bash disable=SC2154
# Stands in for a freshly flashed board: its compilers and CMake, no package manager, and none of the
# libraries that this machine has. Downloads come from a server on this machine.

# shellcheck source=tests/scripts/bare_path.sh
source tests/scripts/bare_path.sh

# Writes scripts/downloads.txt again, with the server's addresses. Four of Debian's archives are the
# very files that are pinned, and keep their checksums.
serve_archives() {
  local archives port name machine checksum options file
  archives=$(source_archives)
  exec {server}< <(exec python3 -u -m http.server --bind 127.0.0.1 --directory "$archives" 0 2>/dev/null)
  # shellcheck disable=SC2064
  trap "kill $!" EXIT
  read -r _ _ _ _ _ port _ <&"$server"
  grep -v -e '^#' -e ' pip:' -e ^nvdisasm scripts/downloads.txt | while read -r name machine checksum _ options; do
    file=$(echo "$archives/$name".tar.*)
    [[ $name =~ ^(benchmark|nlohmann_json|libzip|liblz4)$ ]] || checksum=$(sha256sum <"$file" | cut -c-64)
    echo "$name $machine $checksum http://127.0.0.1:$port/${file##*/} $options"
  done >"$build/downloads.txt"
}

# flash_board GCC_VERSION CMAKE_VERSION ARCHITECTURES
flash_board() {
  local compiler cmake tool
  need make wget ccache
  compiler=$(gnu_compiler "$1")
  cmake=$(old_cmake "$2")
  board_cuda=$(cuda_toolkit 11.2)
  serve_archives

  rm -rf "${build:?}/bin" "$build/build/dependencies"
  bare_path "$build/bin"
  for tool in make wget ccache git; do ln -s "$(command -v $tool)" "$build/bin"; done
  for tool in gcc g++ cc c++ ar ranlib ld nm; do ln -s "${compiler%g++}$tool" "$build/bin/$tool"; done
  ln -s "$cmake"/bin/{cmake,ctest} "$build/bin"
  cat >"$build/board.cmake" <<'CMAKE'
set(CMAKE_IGNORE_PREFIX_PATH / /usr /usr/local)
set(LAUNCHFIT_WARNINGS_AS_ERRORS ON CACHE BOOL "")
CMAKE
  board=(PATH="$build/bin" HOME="$HOME" MAKEFLAGS=--keep-going CUDA_HOME="$board_cuda" CUDAARCHS="$3"
    CMAKE_TOOLCHAIN_FILE="$build/board.cmake" LAUNCHFIT_BUILD_DIR="$build/build"
    LAUNCHFIT_DOWNLOADS="$build/downloads.txt")
  mapfile -t -O ${#board[@]} board < <(env | grep ^CCACHE_)
}

# on_board [VARIABLE=VALUE...] COMMAND...
on_board() { (cd "$build" && env -i "${board[@]}" "$@" 2>&1) | tee "$build/output.log" | sed '/^\[ *[0-9]*%\]/d'; }

expect_said() { for words in "$@"; do grep -qF "$words" "$build/output.log" || fail "It never said: $words"; done; }
