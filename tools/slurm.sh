#!/usr/bin/env bash
# slurm.sh PARTITION JOB_NAME train|test [arguments of that command]
# GPUS, GPUS_PER_NODE, CPUS_PER_TASK and SRUN_ARGS size the job. PORT is random by default.
: "${3:?usage: slurm.sh PARTITION JOB_NAME train|test [arguments]}"
gpus=${GPUS:-4}
per_node=${GPUS_PER_NODE:-$((gpus < 4 ? gpus : 4))}
export MASTER_PORT=${PORT:-$((20000 + RANDOM % 10000))}
# shellcheck disable=SC2086
exec srun --partition="$1" --job-name="$2" --gres="gpu:$per_node" --ntasks="$gpus" \
    --nodes="$(((gpus + per_node - 1) / per_node))" \
    --ntasks-per-node="$per_node" --cpus-per-task="${CPUS_PER_TASK:-5}" --kill-on-bad-exit=1 \
    ${SRUN_ARGS:-} "${PYTHON:-python}" -u "$(dirname "$0")/$3.py" "${@:4}" --launcher slurm
