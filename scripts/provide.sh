# shellcheck shell=bash disable=SC2154
# Gets the tools that a build needs: a compiler, make, CMake and NVIDIA's nvdisasm. The libraries are
# CMake's business. A tool comes from the distribution if that has one that will do, and otherwise as
# a pinned download, which goes into the build folder.

own=$build/dependencies
export PATH=$own/cmake/bin:$PATH
for manager in apt-get dnf pacman none; do has_command "$manager" && break; done

# The SHA-256 and the address of a tool's download for this machine, if it has one.
pin_of() {
  local pypi=https://files.pythonhosted.org/packages conda=https://conda.anaconda.org/conda-forge/linux-64
  case $1:$(uname -m) in
    cmake:x86_64) echo 2f766bb46367e5e0559fa33184653754bce044583a06014dcaebf8e6dff8a1f1 \
      $pypi/f4/2e/cefc60143950ca1a8dda26d4c8484e6fc406db16e7ca098ebae549de35f9/cmake-3.31.10-py3-none-manylinux_2_17_x86_64.manylinux2014_x86_64.whl ;;
    cmake:aarch64) echo a4a5615f31f692c9b9aa8b365704e4b76172348af6fa40e16fea3f118bb01194 \
      $pypi/b1/6c/d629c3b6a30105f5946e754b42d6ce84be36c190cc70b70fb2eb8a0ffc37/cmake-3.31.10-py3-none-manylinux_2_17_aarch64.manylinux2014_aarch64.whl ;;
    nvdisasm-12:x86_64) echo 6851de88381f2ea0cbc5d18a91ae8a8ff6e682c6ee58c03c922902a0c25eb1a7 \
      $conda/cuda-nvdisasm-12.9.88-hffce074_1.conda ;;
    nvdisasm-13:x86_64) echo 92b956a8742546c70b13bde5c7b1095a144066d28861d0f22813623ef023d8be \
      $conda/cuda-nvdisasm-13.2.51-hffce074_0.conda ;;
  esac
}

package_of() {
  case $1:$manager in
    compiler:dnf) echo gcc-c++ ;;
    compiler:pacman) echo gcc ;;
    compiler:*) echo g++ ;;
    *) echo "$1" ;;
  esac
}

is_new_cmake() { [ -n "$1" ] && printf '3.18\n%s\n' "$1" | sort --version-sort --check=quiet; }

# The major version of each nvdisasm that is ours or the toolkit's.
nvdisasm_versions() {
  local program
  for program in "$own"/nvdisasm-*/bin/nvdisasm {"${CUDA_HOME:-}",/usr/local/cuda*}/bin/nvdisasm nvdisasm; do
    { "$program" --version 2>/dev/null || true; } | sed -n 's/.*release \([0-9]*\).*/\1/p'
  done
}

is_present() {
  case $1 in
    compiler) has_command "${CXX:-c++}" ;;
    make) has_command make || has_command ninja ;;
    cmake) is_new_cmake "$(cmake --version 2>/dev/null | awk 'NR == 1 { print $3 }')" ;;
    nvdisasm-12) [[ $(nvdisasm_versions) =~ 9|1[0-2] ]] ;;
    nvdisasm-13) [[ $(nvdisasm_versions) =~ 1[3-9] ]] ;;
    *) has_command "$1" ;;
  esac
}

# Whether the distribution has one that will do. Those with dnf or pacman are all new enough.
is_offered() {
  case $1:$manager in
    nvdisasm-* | *:none) false ;;
    cmake:apt-get) is_new_cmake "$(LC_ALL=C apt-cache policy cmake | sed -n 's/^ *Candidate: \([0-9]\)/\1/p')" ;;
  esac
}

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# can_install [PACKAGE]: asks for the password, and reads apt's lists, at most once.
can_install() {
  if [ -z "${may_install:-}" ]; then
    may_install=false
    [ "$(id -u)" = 0 ] || ! has_command sudo || echo "Asking for root, to install ${1:-a package} with $manager."
    if [ "$manager" != none ] && { [ "$(id -u)" = 0 ] || has_command sudo; } && as_root true; then
      may_install=true
      [ "$manager" != apt-get ] || as_root apt-get -qq -o Acquire::Retries=0 update || true
    fi
  fi
  "$may_install"
}

install_package() {
  echo "Installing with $manager: $1"
  case $manager in
    apt-get) as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y install "$1" >/dev/null ;;
    dnf) as_root dnf -q -y install "$1" ;;
    pacman) as_root pacman -S --needed --noconfirm "$1" ;;
  esac
}

# An archive that is already there is used, so that a board with no network can be given it.
fetch_archive() {
  if [ ! -e "$archive" ]; then
    echo "Downloading $address"
    mkdir -p "${archive%/*}"
    if has_command wget; then
      wget --quiet --tries=2 --timeout=20 --output-document="$archive.part" "$address"
    else
      curl --fail --silent --show-error --location --connect-timeout 20 --output "$archive.part" "$address"
    fi || { rm -f "$archive.part" && return 1; }
    mv "$archive.part" "$archive"
  fi
  [ "$(sha256sum <"$archive")" != "$checksum  -" ] || return 0
  echo "$archive does not have the SHA-256 $checksum, and was renamed to end in .rejected." >&2
  mv "$archive" "$archive.rejected"
  return 1
}

# The folder $own/TOOL appears whole or not at all.
unpack_archive() {
  local work=$own/$1.work
  rm -rf "$work" && mkdir -p "$work"
  if [ "$1" = cmake ]; then
    python3 -m zipfile -e "$archive" "$work" && mv "$work/cmake/data" "$work/tool" && chmod +x "$work"/tool/bin/*
  else
    # A zip archive around a zstd one. CMake reads both.
    (cd "$work" && cmake -E tar xf "$archive" && mkdir tool && cd tool && cmake -E tar xf ../pkg-*)
  fi || return
  rm -rf "${own:?}/$1" && mv "$work/tool" "$own/$1" && rm -rf "$work"
  hash -r
  echo "Installed $1 into $own/$1, and nowhere else."
}

explain_missing() {
  echo "Could not get $1$([ "$1" != cmake ] || echo " 3.18 or later")."
  if is_offered "$1"; then
    echo "  Run: sudo $manager $([ "$manager" = pacman ] && echo -S || echo install) $(package_of "$1")"
  fi
  if [ -n "$address" ]; then
    echo "  With no root, or no package that is new enough, save $address"
    echo "  as $archive and run this again."
  fi
}

# Gets those of the named tools that are missing. If any is still missing, it explains, and fails.
provide() {
  local tool checksum address archive status=0
  for tool in "$@"; do
    ! is_present "$tool" || continue
    read -r checksum address <<<"$(pin_of "$tool")"
    # Root is asked for only where there is no other way.
    if [[ $tool != nvdisasm-* && ($(id -u) = 0 || -z $address) ]] && can_install "$(package_of "$tool")" &&
      is_offered "$tool"; then
      install_package "$(package_of "$tool")" || true
    fi
    archive=$own/archives/${address##*/}
    if ! is_present "$tool" && [ -n "$address" ]; then
      echo "The system has no $tool that will do, so it comes as a pinned download."
      { fetch_archive && unpack_archive "$tool"; } || true
    fi
    is_present "$tool" || { explain_missing "$tool" >&2 && status=1; }
  done
  return $status
}

# Version 12 reads the code of GPUs before sm_75, and 13 that of the newest. There is no download for
# aarch64, where the one that came with the toolkit reads the machine's own code.
provide_nvdisasm() {
  [ -z "$(pin_of nvdisasm-12)" ] || provide nvdisasm-12 nvdisasm-13 || true
  [ -n "$(nvdisasm_versions)" ] || echo "Going on without nvdisasm, which CUDA's toolkit has. Only PTX can then be split."
}
