#!/usr/bin/env bash
# One run on one GPU. The arguments are those of `psim run`; options before the script override these lines:
#   sbatch --partition=gpu slurm/gpu_run.sbatch chopper_spectrometer -n 1e10 -o result.nxs
# psim must be on PATH or named by $PSIM, and be built for the node's processor (see PSIM_ARCH in `./build.sh help`).
#SBATCH --job-name=psim
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=4
#SBATCH --mem=8G
#SBATCH --time=01:00:00
#SBATCH --output=psim-%j.log

exec "${PSIM:-psim}" run --no-mpi --backend gpu "$@"
