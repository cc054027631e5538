# shellcheck shell=bash disable=SC2016,SC2154
# Makes the script that follows stop at its first failing step, also in a pipe. Plain pipefail would fail 'yes | head -1', and
# would let '! dmesg | grep -q Xid' succeed when grep finds one and dmesg loses its reader.
cvs_busy='' cvs_spared='' cvs_just_spared='' cvs_own_pipefail='' cvs_hint=''

# cvs_lost_reader JUST_SPARED STATUS...: whether all that went wrong is SIGPIPE, 141, because a later stage had read enough.
# A function or an eval that ends with such a pipe passes the status up.
cvs_lost_reader() {
  local status
  [ "$*" != '1 141' ] || return 0
  for status in "${@:2}"; do [[ $status == 0 || $status == 141 ]] || return 1; done
  [[ $* == *141* && $status == 0 ]]
}

cvs_spare_subshell() {
  [ "$BASH_SUBSHELL" = 0 ] || [ -n "$(trap -p EXIT)" ] ||
    trap '{ ! cvs_lost_reader "$cvs_just_spared" "${PIPESTATUS[@]}" || exit 0; } 2>/dev/null' EXIT
}

# Whether the next command stops reading at its first match. A pipe into it asks a question, and so has its status.
cvs_asks() {
  local rest=$BASH_COMMAND word
  [[ $rest != awk\ *exit* ]] || return 0
  [[ $rest == grep\ * || $rest == [efz]grep\ * ]] || return 1
  while [[ $rest == *' -'* ]]; do
    rest=${rest#*' -'} word=${rest%% *}
    case $word in
      -quiet | -silent | -max-count*) return 0 ;;
      *[!a-zA-Z0-9]*) ;;
      *[qml]*) return 0 ;;
    esac
  done
  return 1
}

cvs_before_command() {
  [ -z "$cvs_busy" ] || return 0
  cvs_just_spared=$cvs_spared cvs_spared=''
  [ -z "$cvs_just_spared" ] || set -e
  [[ $BASH_COMMAND != set\ *pipefail* ]] || cvs_own_pipefail=1
  [[ "$BASH_COMMAND " != head\ * ]] || cvs_spare_subshell
  [ -z "$cvs_own_pipefail" ] || return 0
  if [[ $- != *e* ]] || cvs_asks; then set +o pipefail; else set -o pipefail; fi
}

# cvs_after_failure STATUS LINE STAGE...: bash looks at errexit only after this, so turning it off spares one command.
cvs_after_failure() {
  [[ $- == *e* ]] || return 0
  if cvs_lost_reader "$cvs_just_spared" "${@:3}"; then
    cvs_spare_subshell
    set +e
    cvs_spared=1
  else
    # Most programs say why they fail, and their last words are the evidence.
    case $BASH_COMMAND in \[* | \(\(* | test\ * | grep\ * | let\ * | read\ *) cvs_hint="cvs: the script stopped at line $2" ;; esac
  fi
}

trap '{ cvs_failure=("$?" "$LINENO" "${PIPESTATUS[@]}") cvs_busy=1; cvs_after_failure "${cvs_failure[@]}"
  [ -z "$cvs_hint" ] || echo "$cvs_hint" >&9; cvs_busy=; } 9>&2 2>/dev/null' ERR
trap '{ cvs_before_command "$_"; } 2>/dev/null' DEBUG
shopt -s inherit_errexit
set -eET
