# shellcheck shell=bash
# Argument: an expression for the messages to send. A source counts only if it gave at least one message, since
# journalctl shows an ordinary user nothing, and exits with 0.

# scan UNTIL: passes on the messages that matter, up to that time if one is given, and then the facts about the log.
# An earlier part is given up when half the time is gone. srand() is the only clock that every awk has.
scan() {
  FILTER=$filter awk -v until="$1" -v seconds="${cvs_seconds:-30}" '
    function now() { srand(); return srand() }
    BEGIN { start = now() }
    /^\[ *[0-9]+\.[0-9]+\]/ {
      time = substr($0, 2, index($0, "]") - 2)
      if (until != "" && time + 0 >= until + 0) { joined = 1; exit }
      if (until != "" && NR % 1000 == 0 && now() - start > seconds / 2) exit
      if (!lines++) oldest = time
      if ($0 ~ ENVIRON["FILTER"]) print
    }
    END {
      if (!lines) exit 1
      if (until == "") printf "lines=%d\noldest=%s\nnewest=%s\n", lines, oldest, time
      else if (joined) print "oldest=" oldest
    }'
}
journal() { as_root journalctl -k -b -q --no-pager -o short-monotonic 2>>"$log.err"; }

filter=$1 log=.kernel.$BASHPID
need awk
if as_root dmesg >|"$log" 2>>"$log.err" && scan "" <"$log" >|"$log.out"; then
  # Once the kernel's buffer has wrapped, only the journal has the beginning. Of two values of oldest, the first counts.
  form=$'\n''oldest= *(([0-9]+)[.0-9]*)'
  [[ $(<"$log.out") =~ $form ]]
  [ "${BASH_REMATCH[2]}" -lt 60 ] || journal | scan "${BASH_REMATCH[1]}"
  printf '%s\n' "$(<"$log.out")"
elif ! { journal >|"$log" && scan "" <"$log"; }; then
  read -r complaint <"$log.err"
  echo "the kernel log cannot be read: ${complaint:-it is empty, or has no times}; add the user to the group systemd-journal, or set sudo" >&2
  exit 126
fi
read -r uptime _ <"${CVS_SYSROOT:-}/proc/uptime"
read -r boot <"${CVS_SYSROOT:-}/proc/sys/kernel/random/boot_id"
printf 'uptime=%s\nboot=%s\n' "$uptime" "$boot"
