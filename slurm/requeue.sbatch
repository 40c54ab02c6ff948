#!/usr/bin/env bash
# A run that is longer than the time limit: it leaves a checkpoint, goes back into the queue and continues, until it
# is done or has done so 100 times. --max-time too leads back into the queue.
# The arguments are those of `psim run`; options before the script override these lines:
#   sbatch --time=24:00:00 slurm/requeue.sbatch instrument.toml -n 1e13 -o result.nxs
# psim must be on PATH or named by $PSIM. The signal may come a minute early, so allow well over three minutes.
#SBATCH --job-name=psim
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=4
#SBATCH --mem=8G
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --output=psim-%j.log

# The signal goes to what srun starts, and not to this shell. Several tasks need an MPI plugin: where the
# site has no default, set SLURM_MPI_TYPE=pmix.
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit \
  "${PSIM:-psim}" run --resume "$@"
status=$?

# 75 means a checkpoint. scancel leads to one too, and then the job must stay cancelled.
unset "${!SQUEUE_@}" SLURM_CLUSTERS # which could hide this job
if ((status == 75 && ${SLURM_RESTART_COUNT:-0} < 100)) && [[ $(squeue -h -j "$SLURM_JOB_ID" -o %T) == RUNNING ]]; then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
