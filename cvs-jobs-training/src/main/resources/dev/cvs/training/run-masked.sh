# shellcheck shell=bash
# Runs the staged script $1. Vendor scripts print their environment, so the token is masked before it reaches the log.

[ -n "${HF_TOKEN:-}" ] || exec bash "$1"
bash "$1" 2>&1 | while IFS= read -r line || [ -n "$line" ]; do
  printf '%s\n' "${line//"$HF_TOKEN"/***}"
done
exit "${PIPESTATUS[0]}"
