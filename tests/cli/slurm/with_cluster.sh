#!/usr/bin/env bash
# with_cluster.sh COMMAND...: runs the command with a one-node SLURM of its own, on the loopback interface.
set -euo pipefail
PATH=$PATH:/usr/sbin

cannot_start() {
  echo "psim: the tests with SLURM are NOT run: $1" >&2
  [[ ${CI:-} == true ]] && exit 1
  exit 77 # ctest shows this status as skipped.
}

# The daemons listen on the address of their host's name, so they are told that it is localhost.
as_localhost=(env LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_HOSTNAME=localhost)
packages="install Debian's slurmctld, slurmd, slurm-client, munge and libnss-wrapper"
((EUID == 0)) || cannot_start "they need root"
type -P slurmctld slurmd sbatch munged mungekey >/dev/null || cannot_start "$packages"
[[ $("${as_localhost[@]}" hostname 2>&1) == localhost ]] || cannot_start "$packages"

# Nothing of another cluster may reach this one, or lead away from it.
unset "${!SLURM@}" "${!SBATCH_@}" "${!SRUN_@}" "${!SQUEUE_@}" "${!SCANCEL_@}" "${!SCONTROL_@}" "${!SINFO_@}"
folder=$(mktemp -d /tmp/psim-slurm-XXXXXX)
export SLURM_CONF=$folder/slurm.conf
daemons=()

# within SECONDS COMMAND...: waits until the command succeeds.
within() {
  local deadline=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS < deadline)) || return 1
    sleep 0.1
  done
}
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
node_is_idle() { [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]; }

# If this script is killed outright, the kernel ends the daemon.
start_daemon() {
  setpriv --pdeathsig TERM "${as_localhost[@]}" "$@" &>>"$folder/daemons.log" &
  daemons=("$!" "${daemons[@]}")
}

stop_cluster() {
  local status=$? daemon
  set +e
  if [[ -n ${PSIM_TEST_CLUSTER:-} ]]; then
    scancel --partition=test --user=root
    within 20 queue_is_empty
  fi
  for daemon in "${daemons[@]}"; do
    kill "$daemon"
    wait "$daemon"
  done
  ((status == 0)) || tail -n 40 "$folder/daemons.log" >&2
  rm -rf "$folder"
}
trap stop_cluster EXIT
trap 'exit 1' HUP INT TERM

# Find two ports that nothing uses, below those that the kernel hands out.
port=$((20000 + RANDOM % 10000))
while grep -qsE "$(printf ':(%04X|%04X) ' $port $((port + 1)))" /proc/net/tcp /proc/net/tcp6; do
  port=$((port + 2))
done

mkdir "$folder/state" "$folder/spool"
touch "$folder/plugstack.conf"
cat >"$SLURM_CONF" <<END
ClusterName=psim
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
PlugStackConfig=$folder/plugstack.conf
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
KillWait=10
MailProg=/bin/true
# The node claims what the job scripts ask for, whatever this machine has.
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=32 RealMemory=65536
PartitionName=test Nodes=localhost Default=YES State=UP
END

mungekey --create --keyfile="$folder/munge.key"
chmod 755 "$folder" # munged wants its socket to be open to all.
start_daemon munged --foreground --key-file="$folder/munge.key" --socket="$folder/munge.socket" \
  --pid-file="$folder/munged.pid" --seed-file="$folder/munge.seed"
within 30 test -S "$folder/munge.socket"
start_daemon slurmctld -D
start_daemon slurmd -D -N localhost
within 60 node_is_idle

export PSIM_TEST_CLUSTER=$SLURM_CONF
export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
"$@"
