#!/usr/bin/env bash
# Runs a command beside a one-node Slurm of its own, and stops that afterwards.
# Needs root, and: apt install slurmctld slurmd slurm-client munge iproute2
# The cluster has its own network and process namespaces. It can reach nothing else, it leaves the
# system's Slurm alone, and no daemon or job outlives this script.
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
    for program in slurmctld slurmd sbatch munged ip unshare; do
        command -v "$program" >/dev/null ||
            { echo "Error: no $program. See the top of $0 for what to install." >&2; exit 1; }
    done
    ((EUID == 0)) || { echo "Error: the test cluster needs root: run this with sudo." >&2; exit 1; }
    exec unshare --net --pid --fork --mount-proc --kill-child "$0" --inside "$@"
fi
shift

ip link set lo up
ip address add 127.0.0.2/8 dev lo # without a second address, name lookup finds no IPv4
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
chmod 755 "$state"
mkdir "$state"/{bin,saved,spool}
export SLURM_CONF=$state/slurm.conf

cat >"$SLURM_CONF" <<EOF
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$state/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$state/saved
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MinJobAge=3600
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
GresTypes=gpu
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000 Gres=gpu:2
PartitionName=unwanted Nodes=localhost Default=YES State=UP
PartitionName=plain Nodes=localhost State=UP
PartitionName=urgent Nodes=localhost State=UP PriorityTier=2
PartitionName=accelerated Nodes=localhost State=UP
EOF
# Stand-ins, which are enough to test scheduling.
printf 'Name=gpu File=%s\n' /dev/null /dev/zero >"$state/gres.conf"

# Snakemake's job-step plugin drops SLURM_CONF before it calls srun.
printf '#!/bin/sh\nSLURM_CONF=%q exec %q "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$state/bin/srun"
chmod +x "$state/bin/srun"
export PATH=$state/bin:$PATH

(umask 077 && head -c 1024 /dev/urandom >"$state/munge.key")
munged --force --key-file="$state/munge.key" --socket="$state/munge.socket" \
    --pid-file="$state/munge.pid" --log-file="$state/munge.log" --seed-file="$state/munge.seed"
slurmctld
slurmd -N localhost

for _ in $(seq 60); do
    if [[ $(sinfo --noheader --partition=plain --format=%t 2>/dev/null) == idle ]]; then
        PCONF_TEST_CLUSTER=1 "$@"
        exit
    fi
    sleep 1
done
echo "Error: the test cluster did not start." >&2
tail -n 20 "$state"/*.log >&2
exit 1
