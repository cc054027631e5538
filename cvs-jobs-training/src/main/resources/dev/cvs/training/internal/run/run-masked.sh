# shellcheck shell=bash
# Runs the staged script $1. Vendor scripts print their environment, so the token is masked before it reaches the log.

[ -n "${HF_TOKEN:-}" ] || exec bash "$1"
# The filter stops at this mark, not at the end of its input, which a background child may hold open.
end="cvs-end-$$-$RANDOM:"
{
  bash "$1" 2>&1
  echo "$end$?"
} | {
  while IFS= read -r line; do
    text=${line%"$end"*}
    [ "$line" != "$end${line##*:}" ] && printf '%s\n' "${text//"$HF_TOKEN"/***}"
    [ "$text" = "$line" ] || exit "${line##*:}"
  done
  exit 1
}
