#!/usr/bin/env bash
# Merges the parts of array_sweep.sbatch, whose head shows how to submit the two. The arguments are the folder of
# parts, their number, the output, and options of `psim merge` such as --force.
# If tasks are unfinished, it merges what there is, and then fails so that the job's state shows it.
#SBATCH --job-name=psim-merge
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --mem=8G
#SBATCH --time=00:30:00
#SBATCH --output=psim-%j.log
set -eu

folder=${1:?name the folder of parts}
count=${2:?give the number of parts}
output=${3:?name the output}
shift 3
parts=()
unfinished=
for ((task = 0; task < count; task++)); do
  [[ ! -e $folder/part_$task.nxs ]] || parts+=("$folder/part_$task.nxs")
  [[ -e $folder/part_$task.nxs && -e $folder/part_$task.done ]] || unfinished+=${unfinished:+,}$task
done
[[ -z $unfinished ]] || echo "psim: error: tasks are unfinished. Submit them again, with --array=$unfinished" >&2
PSIM_NO_MPI=1 "${PSIM:-psim}" merge --output="$output" "$@" -- "${parts[@]}"
[[ -z $unfinished ]]
