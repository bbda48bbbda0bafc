# shellcheck shell=bash
# The start of every stage. `build` is the stage's own folder, and `main_build` that of scripts/test.
# shellcheck disable=SC2034
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "${BASH_SOURCE[0]}")/.."

main_build=$(realpath --canonicalize-missing "${LAUNCHFIT_BUILD_DIR:-build}")
export LAUNCHFIT_BUILD_DIR=$main_build/ci/${0##*/}
# shellcheck source=scripts/common.sh
source scripts/common.sh
# shellcheck source=.ci/toolchains.sh
source .ci/toolchains.sh
mkdir -p "$build"

# Relative paths let a fresh clone use what another has compiled.
export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1

step() { printf '\n==== %s: %s\n' "${0##*/}" "$1"; }

# Shows a command's output only if it fails.
quietly() { "$@" >"$build/last.log" 2>&1 || { cat "$build/last.log" >&2 && return 1; }; }

# Runs the commands on its input, one to a line, and names any that fails.
# shellcheck disable=SC2016
run_all() { xargs -d '\n' -n 1 -P "$(job_count)" sh -c '$0 || { echo "Failed: $0" >&2; exit 1; }'; }

# copy_of_checkout FOLDER: for tools that write beside the sources, or copy all that is there.
copy_of_checkout() {
  mkdir -p "$1"
  git ls-files -z | xargs -0 cp --parents --target-directory="$1"
  echo "$1"
}

# need TOOL...: as `provide`. need_packages PACKAGE...: Debian's. apt serves one stage at a time.
need() (
  exec 9>"$main_build/ci/packages.lock"
  flock 9
  provide "$@"
)
need_packages() (
  exec 9>"$main_build/ci/packages.lock"
  flock 9
  dpkg --status "$@" >/dev/null 2>&1 || { can_install && as_root apt-get -qq -y install "$@" >/dev/null; }
)

# The main build takes the system's libraries. The boards' stand-ins have none, and so fetch them.
need_libraries() {
  need compiler make cmake ccache
  need_packages catch2 nlohmann-json3-dev zlib1g-dev lib{benchmark,cli11,zip,csv,lz4,zstd,png,jpeg}-dev
}

use_linters() { PATH=$(python_environment linters python3)/bin:$PATH; }

# in_main_build COMMAND...: with the build of scripts/test configured, and no other stage in it.
in_main_build() (
  need_libraries
  exec 9>"$main_build/ci/main.lock"
  flock 9
  export LAUNCHFIT_BUILD_DIR=$main_build
  # shellcheck source=scripts/common.sh
  source "$root/scripts/common.sh"
  quietly need nvdisasm-12 nvdisasm-13
  quietly configure -DLAUNCHFIT_{WARNINGS_AS_ERRORS,REQUIRE_SANITIZERS,BUILD_{CLI,EXAMPLES,TESTS,BENCHMARKS}}=ON
  build_has_cuda || fail "CI needs the CUDA toolkit."
  "$@"
)

# audit_kernels COMMAND CONDITION FILE...: our kernels must fit each profile whose `sm` meets that
# condition, which is Python.
audit_kernels() {
  local profiles audit
  profiles=$("$1" devices --json | python3 -c "import json, sys
print(','.join(gpu['id'] for gpu in json.load(sys.stdin)['devices']
               for sm in [gpu['sm']] if gpu['source'] == 'profile' and $2))")
  echo "Auditing for $profiles"
  audit=("$1" audit "${@:3}" --device "$profiles")
  "${audit[@]}" --block auto | tail -n 3
  # The CUB kernels' blocks are pinned, and first_fit falls back as far as 128 threads.
  "${audit[@]}" --block 128 --filter _by_block | tail -n 1
  # A GEMM's block is its launch bounds, at which the audit judges it by default.
  "${audit[@]}" --filter gemm_ | tail -n 1
}
