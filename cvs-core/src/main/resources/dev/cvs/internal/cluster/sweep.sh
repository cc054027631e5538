# shellcheck shell=bash
# Finds and ends our own processes, and no others. Only bash and sleep are needed.

# A login script may have exported functions of these names.
unset -f kill grep sleep rm

# Sets state, parent, group and born from /proc/PID/stat, or fails if there is no such process.
cvs_stat() {
  local line=
  IFS= read -r -d '' line 2>/dev/null <"/proc/$1/stat"
  # The name before these fields may hold anything, so cut at its last parenthesis.
  # shellcheck disable=SC2086
  set -- ${line##*) }
  state=$1 parent=$2 group=$3 born=${20}
  [ -n "$born" ]
}

# Sets candidates to the environment files that may hold $marker: all of them, if grep stops at a NUL as BusyBox's does.
# Its own command line, in which the marker comes after a NUL, shows that.
cvs_find_candidates() {
  mapfile -t candidates < <(exec grep -lsaF -e "$marker" /proc/self/cmdline /proc/[0-9]*/environ 2>/dev/null)
  if [ "${candidates[0]}" = /proc/self/cmdline ]; then
    unset 'candidates[0]'
  else
    candidates=(/proc/[0-9]*/environ)
  fi
}

# Sets victims to the live processes that carry $marker, are in one of $groups, or descend from such a process.
# Their groups are added to $groups, so that a child is not forgotten once its parent has died.
cvs_find_victims() {
  local file pid entry state parent group born grown=1
  local -a candidates=() chosen=() parents=() members=() alive=()
  cvs_find_candidates
  for file in "${candidates[@]}"; do
    while IFS= read -r -d '' entry; do
      [ "$entry" != "$marker" ] || chosen[${file//[^0-9]/}]=1
    done 2>/dev/null <"$file"
  done
  victims=()
  [ $((${#chosen[@]} + ${#groups[@]})) -gt 0 ] || return 0
  for file in /proc/[0-9]*; do
    pid=${file#/proc/}
    if cvs_stat "$pid" && [ "$state" != Z ] && [ "$group" != "$own_group" ]; then
      parents[pid]=$parent members[pid]=$group
    fi
  done
  while [ -n "$grown" ]; do
    grown=
    for pid in "${!parents[@]}"; do
      group=${members[pid]}
      if [ -n "${chosen[pid]}${groups[group]}${chosen[${parents[pid]}]}" ]; then
        victims+=("$pid")
        chosen[pid]=1 grown=1
        unset "parents[pid]"
        if [ "$group" -gt 1 ]; then groups[group]=1 alive[group]=1; fi
      fi
    done
  done
  for group in "${!groups[@]}"; do
    [ -n "${alive[group]}" ] || unset "groups[group]"
  done
}

# What sudo has left in a group cannot be signalled, and must be reported all the same.
cvs_group_exists() {
  kill -0 -- "-$1" 2>/dev/null || [[ $UID != 0 && $(LC_ALL=C kill -0 -- "-$1" 2>&1) == *permitted* ]]
}

# cvs_sweep NAME=VALUE GRACE_SECONDS [GROUP[:START_TIME]]...
cvs_sweep() {
  local marker=$1 kill_at=$((SECONDS + $2)) known state parent group born own_group
  local -a groups=() victims=()
  shift 2
  cvs_stat "$BASHPID"
  own_group=$group
  for known; do
    # A leader with another start time is a stranger who was given a recycled id.
    if [[ $known == *:?* ]] && cvs_stat "${known%:*}" && [ "$born" != "${known#*:}" ]; then continue; fi
    if cvs_group_exists "${known%:*}"; then groups[${known%:*}]=1; fi
  done
  cvs_find_victims
  if [ ${#victims[@]} -gt 0 ]; then
    kill -TERM "${victims[@]}" 2>/dev/null
    kill -CONT "${victims[@]}" 2>/dev/null
  fi
  while [ ${#victims[@]} -gt 0 ]; do
    if [ "$SECONDS" -gt $((kill_at + 5)) ]; then
      echo "process ${victims[*]} survived SIGKILL: it is stuck in the kernel, or is another user's, as after sudo" >&2
      return 1
    fi
    if [ "$SECONDS" -ge "$kill_at" ]; then kill -KILL "${victims[@]}" 2>/dev/null; fi
    sleep 0.05
    cvs_find_victims
  done
}
