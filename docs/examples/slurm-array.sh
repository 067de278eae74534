#!/usr/bin/env bash
# Twenty workers for the campaign of filter.toml. From this folder:
#
#   fewruns create filter.toml
#   export FEWRUNS_TOKEN=$(fewruns token create filter nodes) FEWRUNS_URL=http://login1:8000
#   sbatch slurm-array.sh
#
#SBATCH --job-name=fewruns
#SBATCH --array=1-20
#SBATCH --cpus-per-task=1
#SBATCH --time=04:00:00
# A minute before the time limit, the worker ends its simulator and gives its run back.
#SBATCH --signal=B:TERM@60

# With exec, SLURM's signal reaches the worker itself.
exec fewruns work filter --patience 1800 --template filter.cir -- ngspice -b filter.cir
