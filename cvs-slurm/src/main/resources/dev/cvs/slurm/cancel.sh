# shellcheck shell=bash
# cvs_cancel NUMBER...: scancel may succeed without effect, so squeue is asked whether the jobs still wait or run.
cvs_cancel() {
  local pause left
  [ $# -gt 0 ] || return 0
  for pause in 1 2 0; do
    scancel --quiet "$@"
    left=$(IFS=, && squeue --noheader --states=PENDING,CONFIGURING,RUNNING,SUSPENDED --format=%F --jobs="$*" 2>&1)
    [[ -n $left && $left != *'Invalid job id'* ]] || return 0
    sleep "$pause"
  done
  echo "the cancel did not take effect; cancel job $* by hand" >&2
  return 1
}
