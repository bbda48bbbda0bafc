# shellcheck shell=bash
# Installs the compilers that stand in for the old boards', from conda-forge, and names them.
# shellcheck disable=SC2034,SC2154

toolchains=${LAUNCHFIT_TOOLCHAINS:-$build/toolchains}

# conda_tools FOLDER PACKAGE...
conda_tools() {
  local prefix=$toolchains/$1
  shift
  [ -e "$prefix/complete" ] && return
  has_command micromamba || { echo "This check needs micromamba." >&2 && exit 1; }
  echo "Installing from conda-forge: $*"
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
  touch "$prefix/complete"
}

# JetPack 4 has gcc 7.5 and CMake 3.10. nvcc 12 is the last that compiles for its GPUs.
conda_tools cuda12 cuda-version=12.9 cuda-nvcc-impl cuda-cudart-dev cuda-cccl
conda_tools gcc7 gxx_linux-64=7.5.0
conda_tools cmake310 cmake=3.10.2
conda_tools cuda92 --no-deps cudatoolkit=9.2.148

old_nvcc=$toolchains/cuda12/bin/nvcc
old_gxx=$toolchains/gcc7/bin/x86_64-conda-linux-gnu-g++
old_cmake=$toolchains/cmake310/bin/cmake
old_cudart=$toolchains/cuda92/lib/libcudart.so.9.2
