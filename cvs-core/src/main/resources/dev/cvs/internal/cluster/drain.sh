# shellcheck shell=bash disable=SC2034,SC2154
# Brings a script's output to its end, once the script itself has ended. Runs after sweep.sh.

# cvs_drain FD NAME=VALUE [GROUP]: reads into $receipt the line that comes on the descriptor when the output has ended.
# What still holds the output is ended, so that nothing can be printed after the verdict. But a process that reads a pipe may be
# passing output on, as in 'exec > >(tee log)', and gets time to finish. It fails if that time was not enough.
cvs_drain() {
  local marker=$2 signal pid state parent group born own_group
  local -a groups=() victims=()
  read -r -t 1 -u "$1" receipt && return
  cvs_stat "$BASHPID"
  own_group=$group
  [ -z "${3:-}" ] || groups[$3]=1
  for signal in TERM:3 KILL:27; do
    cvs_find_victims
    for pid in "${victims[@]}"; do
      [ -p "/proc/$pid/fd/0" ] || kill "-${signal%:*}" "$pid" 2>/dev/null
    done
    read -r -t "${signal#*:}" -u "$1" receipt && return
  done
  return 1
}
