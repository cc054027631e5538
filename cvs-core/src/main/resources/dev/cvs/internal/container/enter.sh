# shellcheck shell=bash disable=SC2154
# Runs the script on standard input in the container $name. It follows the engine's entry, with $loader, $sweep and $sharing set.

run_inside() {
  local variable code receipt=$CVS_WORK_DIR/../receipt.$$.$RANDOM
  local -a passed=("CVS_RECEIPT=$receipt")
  for variable in CVS_JOB_ID CVS_PROCESS_ID CVS_NODE CVS_NODE_RANK CVS_NODES CVS_HEAD CVS_WORK_DIR "$@"; do
    passed+=("$variable=${!variable}")
  done
  trap 'end_inside; exit 143' TERM
  inside "${passed[@]}" <&0 &
  wait $!
  code=$?
  # With no receipt the code is the client's own, which can be 0 while the work goes on, and says nothing of the node.
  if [ "$sharing" = shared ] && [ ! -e "$receipt" ]; then
    echo "cvs: the container engine lost track of the command" >&2
    code=126
  fi
  return "$code"
}
