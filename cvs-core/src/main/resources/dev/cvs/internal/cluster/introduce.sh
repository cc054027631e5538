# shellcheck shell=bash
# Tells the runner which machine this is, and what may be a secret here: the variables, and the files that are the arguments.
{
  read -r __cvs </proc/sys/kernel/random/boot_id
  printf '\0cvs-machine=%s %s\0' "$__cvs" "$HOSTNAME"
  env -0
  for __cvs; do
    printf '\0cvs-secret='
    LC_ALL=C tr -cd '!-~' <"$__cvs"
  done
  set --
} 2>/dev/null </dev/null
