# shellcheck shell=bash
# Prints a detached process's STATE|SILENCES on one line, then up to LIMIT bytes of its log from OFFSET.
# With GLANCE, the last poll brought nothing, so a log that is older than that poll is not read and no program is started.
dir=$1 offset=$2 limit=$3 glance=${4:-}

supervisor_lives() {
  local known line=
  read -r _ known <"$dir/pid" || return
  IFS= read -r -d '' line <"/proc/${known%:*}/stat"
  # shellcheck disable=SC2086
  set -- ${line##*) }
  [ "$1" != Z ] && [ "${20}" = "${known#*:}" ]
}

# The state is read before the log, so that a process that has ended has nothing left to write.
state=lost
if supervisor_lives 2>/dev/null; then state=running; fi
if read -r code 2>/dev/null <"$dir/exit"; then
  state="exited $code"
  [ ! -e "$dir/timed-out" ] || state=timed-out
fi
trouble='' silences=''
{
  read -r -n 500 trouble <"$dir/trouble"
  read -r silences <"$dir/silences"
} 2>/dev/null
[ -z "$trouble" ] || state="cut ${trouble##*: }"
[ -r "$dir/log" ] || state=lost
[ ${#silences} -le 1000 ] || { silences=${silences: -1000} && silences=${silences#* }; }
echo "$state|$silences"
[ -s "$dir/log" ] || exit 0
[[ -z $glance || $state != running || ! $dir/log -ot $dir/polled ]] || exit 0
: 2>/dev/null >"$dir/polled"
tail -c "+$((offset + 1))" "$dir/log" | head -c "$limit"
# 141 is tail being cut off by head, which is how a full chunk ends.
[[ ${PIPESTATUS[*]} =~ ^(0|141)\ 0$ ]]
