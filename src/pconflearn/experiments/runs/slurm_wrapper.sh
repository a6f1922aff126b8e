# Stands between Snakemake's Slurm plugin and `program`, which is sbatch, squeue or sacct.
# The plugin waits for ever on a job that is PREEMPTED, "CANCELLED by" someone, or not listed.
set -o pipefail
submitted=$1 squeue=$2 program=$3
shift 3

if [[ $program == */sbatch ]]; then
    "$program" "$@" | tee -a "$submitted"
    exit
fi
# Only the plugin's question about its jobs' states ends in `--name <the run's>`.
[[ ${*: -2:1} == --name ]] || exec "$program" "$@"

# Of several lines on one job, the last counts.
states() {
    # Slurm forgets a job MinJobAge after its end. Snakemake judges an UNKNOWN one by its outputs.
    sed -n 's/^[0-9]\{1,\}$/&|UNKNOWN/p' "$submitted"
    # This fails where no accounts are kept. It may still call a requeued job PREEMPTED.
    if [[ $program == */sacct ]]; then "$program" "$@"; fi
    # A job that a user's default filter hid would pass for forgotten.
    unset "${!SQUEUE_@}"
    "$squeue" --all --states=all --noheader --format='%i|%T' --name "${*: -1}"
}
# To squeue a requeued job is PENDING, so one that is still PREEMPTED will not run again.
states "$@" | sed -E 's/\|(PREEMPTED|CANCELLED by .*)$/|CANCELLED/'
