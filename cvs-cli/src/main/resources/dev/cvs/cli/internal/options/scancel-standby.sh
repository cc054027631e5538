# shellcheck shell=bash
# Runs the command in its arguments if the runner dies after Slurm has told the job to end. A runner that dies otherwise is
# left to be resumed.
runner=$1 cancelled=''
shift
exec >/dev/null 2>&1
trap 'cancelled=1' TERM
while kill -0 "$runner"; do
  [ ! -e "$CVS_WORK_DIR/revoked" ] || exit 0
  sleep 0.2
done
sleep 0.5
# Slurm's signal does not always reach a detached process.
[ -n "$cancelled" ] || [ "$(squeue --noheader --format=%T --jobs="$SLURM_JOB_ID")" != COMPLETING ] || cancelled=1
# No runner is left to remove this job's own folder.
rm -rf "${CVS_WORK_DIR%/*/work}"
[ -z "$cancelled" ] || "$@"
