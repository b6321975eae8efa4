# shellcheck shell=bash
# Runs `premisa eval` on a data set, and prints what it cost. Source measure.sh first, and set `data` and `premisa`.

# Usage: evaluate SET PROOFS [OPTION...]
# shellcheck disable=SC2154 # The caller and `measure` set them.
evaluate() {
    measure "$premisa" eval --library "$data/$1/library.p" --proofs "$data/$1/$2" "${@:3}"
    echo "$cpu CPU s, $megabytes MB"
}
