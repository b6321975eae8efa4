# shellcheck shell=bash
# What the scripts that run under lib/with-slurm share. They set `premisa` first.

# Waits up to a minute for a command to succeed.
eventually() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        if ((SECONDS > deadline)); then
            echo "error: this never came true: $*" >&2
            return 1
        fi
        sleep 0.1
    done
}

# Submits `premisa ARGUMENT... --slurm` on both nodes, with its output in LOG, and sets `job`.
submit() {
    # shellcheck disable=SC2154 # The caller sets it.
    job=$(sbatch --parsable --nodes=2 --no-kill --output="$1" --open-mode=append \
        --wrap="exec $(printf '%q ' "$premisa" "${@:2}") --slurm")
}

job_state() {
    squeue --noheader --states=all --jobs="$job" --format=%T
}

job_has_ended() {
    [[ ! $(job_state) =~ PENDING|CONFIGURING|RUNNING|COMPLETING ]]
}

# Prints a number from the summary in an output folder.
figure() {
    sed -nE "s/^ *\"$2\": ([0-9.]+),?$/\1/p" "$1/summary.json" | head -1
}
