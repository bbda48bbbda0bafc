# shellcheck shell=bash
# The software that stands in for the boards', and the linters. Each function installs one thing
# the first time, and prints its folder. Stages that run side by side wait for each other.
# shellcheck disable=SC2154

toolchains=${LAUNCHFIT_TOOLCHAINS:-${XDG_CACHE_HOME:-$HOME/.cache}/launchfit/toolchains}

# toolchain NAME INSTALLER ARGUMENT...: runs `INSTALLER FOLDER ARGUMENT...`, unless it has already
# succeeded with those arguments.
toolchain() (
  prefix=$toolchains/$1
  mkdir -p "$toolchains"
  exec 9>"$prefix.lock"
  flock 9
  if [ "$(cat "$prefix/complete" 2>/dev/null)" != "${*:2}" ]; then
    echo "Installing $1 into $toolchains" >&2
    rm -rf "$prefix"
    "$2" "$prefix" "${@:3}" >&2
    echo "${*:2}" >"$prefix/complete"
  fi
  echo "$prefix"
)

from_conda() {
  has_command micromamba || fail "This check needs micromamba."
  flock "$toolchains/conda.lock" \
    micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
}

# from_pip FOLDER PYTHON PIP_ARGUMENT...
from_pip() {
  "$2" -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check --no-compile "${@:3}"
}

# debian_apt FOLDER RELEASE ARGUMENT...: runs apt-get in that folder, on a release of Debian. It uses
# this machine's mirror and lists of its own, so it leaves the system alone.
debian_apt() (
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
  [ -n "$mirror" ] || fail "This check needs Debian's apt sources. Run apt-get update."
  mkdir -p "$1/apt/lists/partial" && cd "$1"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main non-free" >apt/sources.list
  apart=(-qq -oDir::Etc::SourceList="$PWD/apt/sources.list" -oDir::Etc::SourceParts=-
    -oDir::State::Lists="$PWD/apt/lists" -oDir::State::Status=/dev/null -oDir::Cache="$PWD/apt"
    -oAPT::Sandbox::User="$(id -un)")
  apt-get "${apart[@]}" update
  apt-get "${apart[@]}" "${@:3}"
  rm -r apt
)

# nvcc_from_debian FOLDER RELEASE PACKAGE...: Debian spreads the toolkit over /usr. This puts it back
# in NVIDIA's layout, which the boards have.
nvcc_from_debian() (
  debian_apt "$1/debian" "$2" download nvidia-cuda-toolkit libnvvm4 "${@:3}"
  cd "$1"
  for package in debian/*.deb; do
    dpkg-deb --fsys-tarfile "$package" |
      tar -x -C debian --exclude='libcu[bfprs]*_static*.a' --exclude='libnpp*' --exclude=share
  done
  private=debian/usr/lib/nvidia-cuda-toolkit
  mkdir -p bin nvvm/bin nvvm/lib64
  ln -s ../../lib64/libnvvm.so.4 nvvm/lib64/libnvvm.so
  mv debian/usr/include include
  mv debian/usr/lib/x86_64-linux-gnu lib64
  mv debian/usr/bin/{cudafe++,cuobjdump,fatbinary,nvdisasm,nvlink,ptxas} $private/bin/{crt,nvcc} bin
  mv $private/bin/cicc nvvm/bin
  mv $private/libdevice nvvm
  rm -r debian
  find lib64 -xtype l -delete
  cat >bin/nvcc.profile <<'PROFILE'
TOP = $(_HERE_)/..
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(TOP)/nvvm/bin:$(_HERE_):
INCLUDES += "-I$(TOP)/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/lib64/stubs" "-L$(TOP)/lib64"
PROFILE
)

# The stubs of cuBLAS and cuSOLVER take the place of 1 GB of code that only a GPU would run.
install_cuda_11_2() {
  nvcc_from_debian "$1" bullseye nvidia-cuda-dev libcudart11.0 libcub-dev libthrust-dev
  for name in cublas cublasLt cusolver cusparse; do
    ln -s "stubs/lib$name.so" "$1/lib64/lib$name.so"
    ln -s "stubs/lib$name.so" "$1/lib64/lib$name.so.11"
  done
}

# NVIDIA's wheels have the same headers as Debian's package, at a 500th of its size.
install_cuda_11_8() {
  nvcc_from_debian "$1" bookworm
  python3 -m pip install --quiet --no-deps --target "$1/wheels" nvidia-cuda-{runtime,nvcc}-cu11==11.8.89
  cp -r "$1"/wheels/nvidia/*/include "$1"
  rm -r "$1/wheels"
}

# cuda_toolkit VERSION
cuda_toolkit() {
  case $1 in
    9.2) toolchain cuda-9.2 from_conda --no-deps cudatoolkit=9.2.148 ;; # Libraries alone.
    10.2) toolchain cuda-10.2 from_conda --no-deps cudatoolkit=10.2.89 ;;
    11.*) toolchain "cuda-$1" "install_cuda_${1/./_}" ;;
    12.*) toolchain "cuda-$1" from_conda "cuda-version=$1" cuda-nvcc-impl cuda-cudart-dev cuda-cccl ;;
  esac
}

# gnu_compiler VERSION prints the compiler. It has a C library of its own, and does not look in /usr.
gnu_compiler() {
  local prefix
  prefix=$(toolchain "gcc-$1" from_conda "gxx_linux-64=$1" sysroot_linux-64=2.17)
  echo "$prefix/bin/x86_64-conda-linux-gnu-g++"
}

# conda's gcc would write its own folder into every program, as the place to look for libraries.
install_portable_gcc() {
  from_conda "$@"
  find "$1/lib/gcc" -name specs -exec sed -i 's/-rpath [^ }]*//' {} +
}

# portable_compiler MACHINE prints the compiler, whose programs need only glibc 2.17.
portable_compiler() {
  local platform=${1/x86_/} prefix
  prefix=$(toolchain "gcc-for-$1" install_portable_gcc "gxx_impl_linux-$platform=14" "sysroot_linux-$platform=2.17")
  echo "$prefix/bin/$1-conda-linux-gnu-g++"
}

old_cmake() { toolchain "cmake-$1" from_conda "cmake=$1"; }

old_python() { toolchain "python-$1" from_conda "python=$1"; }

# python_environment NAME PYTHON: has what .ci/requirements/NAME.txt lists.
python_environment() {
  local requirements
  mapfile -t requirements < <(grep -v '^#' "$root/.ci/requirements/$1.txt")
  toolchain "$1" from_pip "$2" "${requirements[@]}"
}

# old_pytorch VERSION: under the Python of the JetPack that has it.
old_pytorch() {
  local python
  case $1 in
    1.10) python=$(old_python 3.6) ;;
    2.1) python=$(old_python 3.8) ;;
    *) python=$(old_python 3.10) ;;
  esac
  python_environment "torch-$1" "$python/bin/python"
}
