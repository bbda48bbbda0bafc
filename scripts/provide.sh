# shellcheck shell=bash disable=SC2154
# Gets what cmake/dependencies.txt names: from the distribution if it has a version that will do, and
# otherwise as a download from scripts/downloads.txt, which goes into the build folder.

downloads=${LAUNCHFIT_DOWNLOADS:-$root/scripts/downloads.txt}
own=$build/dependencies
export PATH=$own/cmake/bin:$PATH
# In the order in which they can be built.
command_libraries=(CLI11 nlohmann_json ZLIB libzip libcsv liblz4 libzstd)
# The command builds without these, and then cannot read sources.
parser_libraries=(libtree-sitter libtree-sitter-cuda)
for need in Catch2 benchmark "${command_libraries[@]}" "${parser_libraries[@]}"; do
  export CMAKE_PREFIX_PATH=$own/$need${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
done

for manager in apt-get dnf pacman none; do has_command "$manager" && break; done

# fact NEED COLUMN
fact() { awk -v need="$1" -v column="$2" '$1 == need { print $column }' "$root/cmake/dependencies.txt"; }
least_version() { fact "$1" 2; }
at_least() { least_version "$1" | sed '/^0$/d; s/.*/ & or later/'; }
package_of() {
  case $manager in
    dnf) fact "$1" 4 ;;
    pacman) fact "$1" 5 ;;
    *) fact "$1" 3 ;;
  esac
}

# is_new_enough NEED VERSION
is_new_enough() { [ -n "$2" ] && printf '%s\n' "$(least_version "$1")" "$2" | sort --version-sort --check=quiet; }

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
    cmake) is_new_enough cmake "$(cmake --version 2>/dev/null | awk 'NR == 1 { print $3 }')" ;;
    nvdisasm-12) [[ $(nvdisasm_versions) =~ 9|1[0-2] ]] ;;
    nvdisasm-13) [[ $(nvdisasm_versions) =~ 1[3-9] ]] ;;
    Catch2 | benchmark | CLI11 | nlohmann_json | ZLIB | lib* | PNG | JPEG)
      # Only CMake knows where it will look.
      mkdir -p "$own"
      run_cmake "$root/cmake/probe" "$own/probe" -DPACKAGE="$1" >"$own/probe.log" 2>&1 ;;
    *) has_command "$1" ;;
  esac
}

# Prints those of the named needs that are not present.
missing_of() { for need in "$@"; do is_present "$need" || echo "$need"; done; }

# Whether the distribution has a version that will do. Those with dnf or pacman are all new enough.
is_offered() {
  [ "$(package_of "$1")" != - ] || return
  [ "$manager" = apt-get ] || { [ "$manager" != none ] && return; } || return
  is_new_enough "$1" "$(LC_ALL=C apt-cache policy "$(package_of "$1")" 2>/dev/null |
    sed -nE 's/^ *Candidate: ([0-9]+:)?([0-9].*)/\2/p' | head -n 1)"
}

install_command() {
  case $manager in
    apt-get) echo "apt-get install" ;;
    dnf) echo "dnf install" ;;
    pacman) echo "pacman -S --needed" ;;
  esac
}

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# Asks for the password, and reads apt's lists, at most once.
can_install() {
  if [ -z "${may_install:-}" ]; then
    may_install=false
    if [ "$manager" != none ] && { [ "$(id -u)" = 0 ] || has_command sudo; } && as_root true; then
      may_install=true
      [ "$manager" != apt-get ] || as_root apt-get -qq -o Acquire::Retries=0 update || true
    fi
  fi
  "$may_install"
}

# One at a time, since a package manager installs nothing if one of several names is unknown.
install_package() {
  echo "Installing with $manager: $1"
  case $manager in
    apt-get) as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y install "$1" >/dev/null ;;
    dnf) as_root dnf -q -y install "$1" ;;
    pacman) as_root pacman -S --needed --noconfirm "$1" ;;
  esac
}

# Sets checksum, address, build_options and archive. Fails if there is no download for this machine.
find_download() {
  read -r _ _ checksum address build_options < <(awk -v need="$1" -v machine="$(uname -m)" \
    '$1 == need && ($2 == "any" || $2 == machine)' "$downloads") || return
  archive=${address##*/}
  archive=$own/archives/$1-${archive#"$1"-}
}

has_checksum() { [ "$(sha256sum <"$1")" = "$checksum  -" ]; }

# pip runs a package's setup code even to download it, so it gets the checksum too.
download_with_pip() {
  local requirement=${address#pip:} folder=${archive%/*}/pip
  python3 -m pip download --quiet --no-deps --no-binary "${requirement%%==*}" --dest "$folder" \
    --requirement <(echo "${requirement%/*} --hash=sha256:$checksum") &&
    mv "$folder/${address##*/}" "$archive.part"
}

# An archive that is already there is used, so that a board with no network can be given them.
fetch_archive() {
  if [ ! -e "$archive" ]; then
    echo "Downloading $address"
    mkdir -p "${archive%/*}"
    if [[ $address == pip:* ]]; then
      download_with_pip
    elif has_command wget; then
      wget --quiet --tries=2 --timeout=20 --output-document="$archive.part" "$address"
    else
      curl --fail --silent --show-error --location --connect-timeout 20 --output "$archive.part" "$address"
    fi || { rm -f "$archive.part" && return 1; }
    mv "$archive.part" "$archive"
  fi
  has_checksum "$archive" && return
  echo "$archive does not have the SHA-256 $checksum, and was renamed to end in .rejected." >&2
  mv "$archive" "$archive.rejected"
  return 1
}

# The folder $own/NEED appears whole or not at all.
install_archive() {
  local work=$own/$1.work result=$own/$1.work/source
  rm -rf "$work" && mkdir -p "$work/source"
  if [[ $archive == *.conda ]]; then
    # A zip archive around a zstd one. CMake reads both.
    (cd "$work" && cmake -E tar xf "$archive" && cd source && cmake -E tar xf ../pkg-*) || return
  else
    tar -xf "$archive" -C "$work/source" --strip-components=1 || return
  fi
  if [[ $1 != cmake && $1 != nvdisasm-* ]]; then
    result=$work/installed
    [ -e "$work/source/CMakeLists.txt" ] || cp "$root/scripts/recipes/$1.cmake" "$work/source/CMakeLists.txt"
    # shellcheck disable=SC2086
    if ! { run_cmake "$work/source" "$work/build" -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_LIBDIR=lib \
      -DCMAKE_INSTALL_PREFIX="$result" -DCMAKE_POLICY_VERSION_MINIMUM=3.5 $build_options &&
      cmake --build "$work/build" --parallel "$(job_count)" --target install; } >"$work/log" 2>&1; then
      echo "$1 did not build; see $work/log." >&2
      return 1
    fi
  fi
  rm -rf "${own:?}/$1" && mv "$result" "$own/$1" && rm -rf "$work"
  hash -r
  echo "Installed $1 into $own/$1, and nowhere else."
}

# Says how a person can get each of these.
explain_missing() {
  local need
  for need in "$@"; do
    echo "Could not get $need$(at_least "$need")."
    if is_offered "$need" || { [ "$manager" != none ] && ! find_download "$need"; }; then
      echo "  Run: sudo $(install_command) $(package_of "$need")"
    elif [ "$manager" = none ] && [ "$(package_of "$need")" != - ]; then
      echo "  Install it; Debian calls it $(package_of "$need")."
    fi
    if find_download "$need"; then
      echo "  With no root, or no package that is new enough, save $address"
      echo "  as $archive and run this again."
    fi
  done >&2
}

# Gets those of the named needs that are missing. If any is still missing, it explains, and fails.
provide() {
  local need missing checksum address build_options archive
  missing=$(missing_of "$@")
  [ -n "$missing" ] || return 0
  for need in $missing; do
    if can_install && is_offered "$need"; then install_package "$(package_of "$need")" || true; fi
    if ! is_present "$need" && find_download "$need"; then
      echo "The system has no $need$(at_least "$need"), so it comes as a pinned download."
      { fetch_archive && install_archive "$need"; } || true
    fi
  done
  # shellcheck disable=SC2086
  missing=$(missing_of $missing)
  # shellcheck disable=SC2086
  [ -z "$missing" ] || { explain_missing $missing && return 1; }
}

# provide_tools LIBRARY...: what every build needs. Without those tools nothing can tell whether the
# libraries are there, so the message also lists how to get these, and one trip is enough.
provide_tools() {
  provide compiler make cmake && return
  if [ $# -gt 0 ]; then
    echo "It will then need these, unless you have them:" >&2
    explain_missing "$@" 2>&1 | sed 's/^Could not get //' >&2
  fi
  return 1
}

# Version 12 reads the code of GPUs before sm_75, and 13 that of the newest. There is no download for
# aarch64, where the one that came with the toolkit reads the machine's own code.
provide_nvdisasm() {
  local checksum address build_options archive
  if find_download nvdisasm-12; then provide nvdisasm-12 nvdisasm-13 || true; fi
  [ -n "$(nvdisasm_versions)" ] || echo "Going on without nvdisasm, which CUDA's toolkit has. Only PTX can then be split."
}

# The CMake option that builds a part only if its needs are present, so that no script stops for
# the lack of what another one uses. part_if_present PART NEED...
part_if_present() {
  if [ -z "$(missing_of "${@:2}")" ] && { [ "$1" != CLI ] || has_cxx17; }; then
    echo "-DLAUNCHFIT_BUILD_$1=ON"
  else
    echo "-DLAUNCHFIT_BUILD_$1=OFF"
  fi
}
