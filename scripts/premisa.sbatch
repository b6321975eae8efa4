#!/usr/bin/env bash
# Proves a library on four whole nodes: sbatch scripts/premisa.sbatch library.p out
# Submitting it again, or a requeue, carries on from out/store.db.
#SBATCH --job-name=premisa
#SBATCH --nodes=4
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=2:00:00
#SBATCH --no-kill
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:TERM@60
set -euo pipefail

# With exec, Slurm's signal reaches premisa, which then saves its results and exits.
exec premisa prove --slurm --library "${1:?library}" --out "${2:?output folder}" --wall 2h
