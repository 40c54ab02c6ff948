#!/usr/bin/env bash
# A sweep as a job array. The arguments are a folder for the parts, their number, and those of `psim sweep` less -o:
#   id=$(sbatch --parsable --array=0-19 slurm/array_sweep.sbatch parts 20 guide.toml m=1:4:100 -n 1e8)
#   sbatch --dependency="afterany:$id" slurm/merge.sbatch parts 20 scan.nxs
# To finish tasks that failed or ran out of time, repeat both: the first with their numbers, such as
# --array=3,7, and the second with --force. Another sweep needs another folder.
# psim must be on PATH or named by $PSIM.
#SBATCH --job-name=psim-sweep
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=4
#SBATCH --mem=8G
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@120
#SBATCH --output=psim-%A_%a.log
set -eu

folder=${1:?name a folder for the parts}
# Not SLURM_ARRAY_TASK_COUNT, which is smaller when only some tasks are submitted again.
count=${2:?give the number of parts}
task=${SLURM_ARRAY_TASK_ID:?give sbatch --array}
shift 2
mkdir -p -- "$folder"
rm -f -- "$folder/part_$task.done"
# Under srun, psim gets the signal before the time limit, and leaves a checkpoint.
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  "${PSIM:-psim}" sweep --shard="$task/$count" --resume --output="$folder/part_$task.nxs" "$@"
touch -- "$folder/part_$task.done"
