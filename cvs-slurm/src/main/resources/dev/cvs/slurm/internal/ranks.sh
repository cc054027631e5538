# shellcheck shell=bash disable=SC2154
# Runs its arguments as MPI ranks in a step of their own. It follows the settings as variables.
if [ -n "$mpi_dir" ]; then
  export PATH=$mpi_dir/bin:$PATH LD_LIBRARY_PATH=$mpi_dir/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
fi
# The controller knows better which nodes the job still has. With a job's id here, srun would not span components.
unset SLURM_JOB_NODELIST SLURM_JOB_ID
# A failure of srun's own is to read as "could not be run".
export SLURM_EXIT_ERROR=126
exec srun --mpi="${SLURM_MPI_TYPE:-pmix}" "${options[@]}" "$@"
