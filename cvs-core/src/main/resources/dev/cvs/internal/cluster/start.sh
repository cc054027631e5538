# shellcheck shell=bash
# Detaches one process. Runs after sweep.sh; standard input is the loader's input.
# The folder gets: log; pid (process and supervisor, each as ID:START_TIME); exit; timed-out.
dir=$CVS_WORK_DIR/../proc/$1 id=$CVS_JOB_ID:$1:$CVS_NODE seconds=$2 grace=$3 loader=$4

supervise() {
  local self=$BASHPID child watchdog='' leader born=''
  set -m
  CVS_PROCESS_ID=$id "$BASH" --norc -c "$loader" <&3 3<&- >>"$dir/log" 2>&1 &
  child=$!
  cvs_stat "$child"
  leader=$child:$born
  if [ -n "$seconds" ]; then
    {
      sleep "$seconds" && {
        : >"$dir/timed-out"
        cvs_sweep "CVS_PROCESS_ID=$id" "$grace" "$leader"
      }
    } >/dev/null 3<&- &
    watchdog=$!
  fi
  set +m
  cvs_stat "$self"
  echo "$leader $self:$born" >"$dir/pid" && echo started
  exec >/dev/null 3<&-
  wait "$child"
  local code=$?
  if [ -e "$dir/timed-out" ]; then
    wait "$watchdog"
  elif [ -n "$watchdog" ]; then
    kill -KILL -- "-$watchdog"
  fi
  echo "$code" >"$dir/exit"
}

[ ! -s "$dir/pid" ] || exit 0
# The input may hold secrets, so it is unlinked as soon as it is open.
mkdir -p "$dir" && : >"$dir/log" && cat >"$dir/input" && exec 3<"$dir/input" && rm "$dir/input" || exit 1
# Job control gives the supervisor a group of its own, and keeps SIGINT from being ignored in the child.
answer=$(
  set -m
  supervise </dev/null 2>/dev/null &
)
[ "$answer" = started ] || {
  echo "cannot write $dir/pid" >&2
  exit 1
}
