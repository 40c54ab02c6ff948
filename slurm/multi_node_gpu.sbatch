#!/usr/bin/env bash
# One run on the GPUs of several nodes. The arguments are those of `psim run`; options before the script override
# these lines:
#   sbatch --partition=gpu --nodes=8 slurm/multi_node_gpu.sbatch instrument.toml -n 1e13 -o result.nxs
# A run that meets the time limit leaves a checkpoint, and the same command continues it, on any number of nodes.
# psim must be on PATH or named by $PSIM, and be built with the cluster's MPI. `srun --mpi=list` shows the choices
# for SLURM_MPI_TYPE.
#SBATCH --job-name=psim
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --gres=gpu:4
#SBATCH --cpus-per-task=16
#SBATCH --mem=32G
#SBATCH --time=12:00:00
#SBATCH --signal=USR1@300
#SBATCH --output=psim-%j.log

# Ranks use the MPI plugin that SLURM_MPI_TYPE names, or else the site's, or else PMIx.
if [[ -z ${SLURM_MPI_TYPE:-} ]] && scontrol show config | grep -qE '^MpiDefault *= *(none|\(null\))?$'; then
  export SLURM_MPI_TYPE=pmix
fi
# One rank drives all the GPUs of its node: --gres counts for each node. srun does not inherit --cpus-per-task.
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit \
  "${PSIM:-psim}" run --backend gpu --resume "$@"
