# shellcheck shell=bash
# bare_path FOLDER: fills it with what every Linux has, to be the whole PATH. That leaves out
# compilers, CMake, downloaders and package managers.
bare_path() {
  local tool
  mkdir -p "$1"
  for tool in awk basename bash cat chmod cmp cp cut date dirname env grep gzip head id ln ls mkdir mkfifo \
    mktemp mv nproc printenv readlink realpath rm sed setsid sh sha256sum sleep sort tar timeout touch tr \
    true truncate uname unshare wc xz; do
    if type -P "$tool" >/dev/null; then ln -sf "$(type -P "$tool")" "$1/$tool"; fi
  done
}
