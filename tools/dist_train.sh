#!/usr/bin/env bash
# dist_train.sh CONFIG GPUS [arguments of train.py]
# For several machines set NNODES, NODE_RANK, MASTER_ADDR and PORT.
exec "${PYTHON:-python}" -m torch.distributed.run \
    --nnodes="${NNODES:-1}" --node_rank="${NODE_RANK:-0}" \
    --master_addr="${MASTER_ADDR:-127.0.0.1}" --master_port="${PORT:-29500}" \
    --nproc_per_node="${2:?usage: dist_train.sh CONFIG GPUS [arguments]}" \
    "$(dirname "$0")/train.py" "$1" --launcher pytorch "${@:3}"
