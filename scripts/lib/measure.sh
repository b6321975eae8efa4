# shellcheck shell=bash
# What the benchmark scripts share. Source setup.sh first.

install_missing /usr/bin/time=time
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Runs a command, and sets `cpu` and `wall` in seconds and `megabytes`: the peak of its largest process.
# CPU time is the kernel's count, with all descendants.
measure() {
    local status=0
    /usr/bin/time --quiet -o "$scratch/time" -f '%U %S %e %M' "$@" || status=$?
    # shellcheck disable=SC2034 # The caller uses them.
    read -r cpu wall megabytes < <(awk '{ printf "%.2f %s %d\n", $1 + $2, $3, $4 / 1024 }' "$scratch/time")
    return $status
}

# Runs the functions row_NAME for the names after the first argument, or else for the words of the first.
run_rows() {
    local row all rows=("${@:2}")
    read -ra all <<<"$1"
    ((${#rows[@]})) || rows=("${all[@]}")
    for row in "${rows[@]}"; do
        if [[ " ${all[*]} " != *" $row "* ]]; then
            echo "error: there is no row '$row'. The rows are: ${all[*]}" >&2
            return 2
        fi
    done
    for row in "${rows[@]}"; do
        echo "== $row"
        "row_${row//-/_}"
    done
}
