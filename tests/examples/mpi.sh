#!/bin/bash
# Two ranks get the single process's answer, and together use no more threads than there are processors.
set -euo pipefail
if [[ ! -x $1 ]] || ! command -v mpirun >/dev/null; then
    echo "skipped: Open MPI is not installed"
    exit 77
fi

# CI runners are often root, have one core, and lack ssh. All traffic stays on this machine.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
report=$(mpirun -n 2 --oversubscribe --bind-to none --mca plm isolated --mca pml ob1 --mca btl self,vader \
    --mca oob_tcp_if_include lo "$1" | tee /dev/stderr)
[[ $(grep -c '^right' <<<"$report") == 2 ]]
threads=$(awk '/^rank/ { sum += $6 } END { print sum }' <<<"$report")
((threads >= 2 && (threads == 2 || threads <= $(nproc))))
