# What the scripts in .ci/stages share. A stage records the result of each check and continues
# after a failed one. Its exit status is nonzero only if it could not run its checks.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

stage=$(basename "$0")
job_count=${BLOCKFREQ_JOBS:-$(nproc)}
work_directory=$(mktemp -d)
trap 'wait; rm -rf "$work_directory"' EXIT

# The Debian packages of each stage, besides those of scripts/install-build-tools.
host_packages="llvm-22-dev libgmp-dev graphviz gdb"
declare -A stage_packages=(
  [headers]="python3"
  [packaging]="git xz-utils"
  [tests]="$host_packages llvm-19-dev clang-22 libclang-rt-22-dev libbenchmark-dev
    clang-format-22 python3-clang-22 python3-markdown-it clang-format-22"
  [sanitizers]="$host_packages clang-22 libclang-rt-22-dev"
  [tidy]="$host_packages clang-22 clang-tidy-22 libbenchmark-dev"
  [portability]="clang-22 libc++-22-dev libc++abi-22-dev qemu-user g++-i686-linux-gnu
    g++-s390x-linux-gnu g++-mingw-w64-x86-64-posix"
  [sources]="git clang-22 clang-format-22 mypy python3-typeshed"
)
scripts/install-build-tools
scripts/install-packages ${stage_packages[$stage]:-}

source scripts/clang-environment.sh

# A user may lack any host. In CI a missing one is an error, not a skipped test. One translation unit
# per test program takes the least CPU time; a release checks that each source compiles by itself.
meson_options=(-Doptimization=0 -Dwerror=true -Dtests=true -Dunity_size=100
  -Dllvm=enabled -Dgcc_plugin=enabled -Dgraphviz=enabled -Dgdb=enabled)
[[ -z ${BLOCKFREQ_RELEASE:-} ]] || meson_options+=(-Dunity_tests=false)
strict_flags=(-Iinclude -Wall -Wextra -pedantic-errors -Wconversion -Wsign-conversion -Wshadow
  -Wold-style-cast -Werror)

is_release() { [[ -n ${BLOCKFREQ_RELEASE:-} ]]; }

# record_result ok|FAILED|skipped DESCRIPTION
record_result() {
  printf '%-7s %s: %s\n' "$1" "$stage" "$2" | tee -a "${BLOCKFREQ_RESULTS:-/dev/null}"
}

# run_check COMMAND...
# Runs COMMAND in the background, `job_count` at a time. `set -e` does not apply inside it.
run_check() {
  while (($(jobs -rp | wc -l) >= job_count)); do wait -n || true; done
  {
    local log=$work_directory/log.$BASHPID result=ok
    "$@" >"$log" 2>&1 || result=FAILED
    record_result $result "$*"
    cat "$log"
  } &
}

# run_release_check COMMAND...
run_release_check() {
  if is_release; then
    run_check "$@"
  else
    record_result skipped "$* (.ci/run --release)"
  fi
}

# run_meson_tests MESON BUILD_DIRECTORY [ARGUMENT...]
# Builds what the selected tests need, runs them and records the result of each.
run_meson_tests() {
  local meson=$1 directory=$2 log=$2/meson-logs/testlog.json status=0 result name
  shift 2
  rm -f "$log"
  # The timeouts are for a machine that runs no other stage.
  MESON_TESTTHREADS=$job_count "$meson" test -C "$directory" --print-errorlogs \
    --timeout-multiplier 4 "$@" || status=$?
  if [[ ! -s $log ]]; then
    record_result FAILED "$directory: no test ran; Meson exited with status $status"
    return
  fi
  while read -r result name; do
    record_result "$result" "$name" >/dev/null
  done < <(python3 .ci/list_test_results.py "$log")
}
