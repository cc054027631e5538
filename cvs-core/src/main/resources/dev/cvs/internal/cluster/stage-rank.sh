# shellcheck shell=bash
# Saves the script that this node's ranks will run, from standard input, and prints the job's folder.
file=$CVS_WORK_DIR/../$1.rank$2
CVS_PROCESS_ID=$CVS_JOB_ID:$1:$CVS_NODE
# On a shared file system another node could find this script, and would then be measured in this one's place.
machine=$(</proc/sys/kernel/hostname)
{
  # shellcheck disable=SC2016
  printf '[ "$(</proc/sys/kernel/hostname)" = %q ] || { echo %q "$HOSTNAME" >&2; exit 1; }; ' \
    "$machine" "cvs: a rank of $CVS_NODE was placed on" &&
    declare -p CVS_JOB_ID CVS_PROCESS_ID CVS_NODE CVS_NODE_RANK CVS_NODES CVS_HEAD CVS_WORK_DIR &&
    printf 'cd %q || exit; ' "$CVS_WORK_DIR" && cat
} >"$file.new" && mv -f "$file.new" "$file" && printf %s "${CVS_WORK_DIR%/*/work}"
