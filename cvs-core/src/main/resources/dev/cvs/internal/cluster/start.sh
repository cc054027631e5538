# shellcheck shell=bash
# Detaches one process. Runs after sweep.sh and drain.sh; standard input is the loader's input. The folder gets:
#   pid        the process and its supervisor, each as ID:START_TIME
#   log        its output. It writes into a pipe, because opening /dev/stderr would truncate a file.
#   trouble    a blank line, unless the log is not whole. It is overwritten in place, which works on a full disk.
#   silences   FROM-TO for each long one, in hundredths of a second since the start; the last may have no TO
#   timed-out  if it passed its deadline
#   exit       its status, and the checksum and length of all that it wrote
dir=$CVS_WORK_DIR/../proc/$1 id=$CVS_JOB_ID:$1:$CVS_NODE seconds=$2 notable=$3 grace=$4 loader=$5

keep_log() {
  command tee -a "$dir/log" 2<>"$dir/trouble" | command cksum
}

keep_deadline() {
  sleep "$seconds" || return
  : >"$dir/timed-out"
  cvs_sweep "CVS_PROCESS_ID=$id" "$grace" "$leader"
}

look_at_clock() {
  read -r now _ </proc/uptime
  now=$((10#${now/./} - ${began:-0}))
}

# The runner keeps idle_timeout too, but it may be away. A silence is only ever understated.
note_silences() {
  local tick=$((notable < 400 ? 20 : notable / 20)) size known=0 since=0 seen=0 open=''
  printf -v tick %d.%02d $((tick / 100)) $((tick % 100))
  trap 'over=1' TERM
  until [ -n "${over:-}" ]; do
    sleep "$tick"
    look_at_clock
    size=$(wc -c <"$dir/log") || continue
    if [ "$size" -ne "$known" ]; then
      [ -z "$open" ] || printf %s "$seen"
      look_at_clock
      known=$size since=$now open=''
    elif [ -z "$open" ] && [ $((now - since)) -ge "$notable" ]; then
      printf ' %s-' "$since"
      open=1
    fi
    seen=$now
  done
  [ -z "$open" ] || printf %s "$seen"
  printf ' %s-' "$now"
}

supervise() {
  local self=$BASHPID child watchdog='' listener='' leader born='' began='' now receipt='' over='' end
  coproc keeper { keep_log; } 3<&-
  exec 4>&"${keeper[1]}" 5<&"${keeper[0]}"
  for end in "${keeper[@]}"; do exec {end}>&-; done
  set -m
  CVS_PROCESS_ID=$id "$BASH" --norc -c "$loader" <&3 >&4 2>&1 3<&- 4>&- 5<&- &
  child=$!
  exec 3<&- 4>&-
  cvs_stat "$child"
  leader=$child:$born
  if [ -n "$seconds" ]; then
    keep_deadline >/dev/null 5<&- &
    watchdog=$!
  fi
  if [ -n "$notable" ]; then
    look_at_clock
    began=$now
    note_silences >"$dir/silences" 5<&- &
    listener=$!
  fi
  set +m
  cvs_stat "$self"
  echo "$leader $self:$born" >"$dir/pid" && echo started
  exec >/dev/null
  wait "$child"
  local code=$?
  if [ -e "$dir/timed-out" ]; then
    wait "$watchdog"
  elif [ -n "$watchdog" ]; then
    kill -KILL -- "-$watchdog"
  fi
  [ -z "$listener" ] || { kill -TERM -- "-$listener" && wait "$listener"; }
  cvs_drain 5 "CVS_PROCESS_ID=$id" "$child" || echo 'a process was still passing output on 30s after the script' 1<>"$dir/trouble"
  echo "$code ${receipt:-lost}" >"$dir/exit"
}

[ ! -s "$dir/pid" ] || exit 0
hash tee cksum || exit 1
# The input may hold secrets, so it is unlinked as soon as it is open.
mkdir -p "$dir" && : >"$dir/log" && echo >"$dir/trouble" && cat >"$dir/input" && exec 3<"$dir/input" && rm "$dir/input" || exit 1
# Job control gives the supervisor a group of its own, and keeps SIGINT from being ignored in the child.
answer=$(
  set -m
  supervise </dev/null 2>/dev/null &
)
[ "$answer" = started ] || {
  echo "cannot write $dir/pid" >&2
  exit 1
}
