# shellcheck shell=bash disable=SC2154 # setup.sh and measure.sh set the variables.
# The problems that the built-in prover is trained and measured on. Needs setup.sh, measure.sh and articles.sh.

# Writes problems with their best 64 premises to the folder OUT, and lists of them: mizar-train, mizar-develop,
# hol4-train and hol4-develop. assorted-train and assorted-test list whole problems.
# $ASSORTED_SPLIT names the table of those, and defaults to DATA_DIR/assorted-split.tsv.
# Usage: make_problem_lists DATA_DIR OUT
make_problem_lists() {
    local data=$1 out=$2 library=$1/mizar40/library.p part
    mkdir -p "$out/problems"
    sed -n 's/^fof(\([^,]*\), *theorem,.*/\1/p' "$library" >"$scratch/theorems"
    for part in train:6 develop:8; do
        formulas_labelled "$data" "${part%:*}" | grep -Fxf "$scratch/theorems" >"$scratch/${part%:*}"
        awk -v step="${part#*:}" 'NR % step == 0' "$scratch/${part%:*}" >"$scratch/sampled-${part%:*}"
    done
    awk -F : 'NR == FNR { known[$1]; next } $1 in known' "$scratch/train" "$data/mizar40/atp.deps" >"$scratch/known"
    cat "$scratch"/sampled-* >"$scratch/goals"
    "$premisa" select --library "$library" --proofs "$scratch/known" --goals "$scratch/goals" --top 64 --format tptp \
        >"$scratch/mizar"
    "$premisa" select "$data/hol4/problems" --top 64 --format tptp >"$scratch/hol4"

    # No goal is trained on that says the same as one that results are reported on.
    formulas_labelled "$data" 'test|benchmark' | sed 's/.*/fof(&,/' >"$scratch/reported-names"
    "$premisa" normalize "$library" | grep -Ff "$scratch/reported-names" >"$scratch/reported"
    "$premisa" normalize "$data/mptp2078/library.p" >>"$scratch/reported"
    grep "^fof('thm\.pred_set\.[^ ]* conjecture," "$scratch/hol4" >>"$scratch/reported"

    # E refuses numerals in FOF, so constants take their place.
    sed -E '/^fof/s/\b([0-9]+)\b/n\1/g' "$scratch/reported" >"$scratch/statements"
    sed -E -i '/^fof/s/\b([0-9]+)\b/n\1/g' "$scratch/mizar" "$scratch/hol4"
    awk -F '[(,]' -v out="$out" '
        function statement() { return substr($0, index($0, ", " role ",") + length(role) + 3) }
        { role = substr($3, 2) }
        FILENAME ~ /sampled-develop$/ { develop[$0]; next }
        FILENAME ~ /statements$/ { reported[statement()]; next }
        /^% SZS output start/ { close(file); name = "problems/" (++count) ".p"; file = out "/" name }
        /^fof/ { print >file }
        role == "conjecture" && $2 !~ /^.thm\.pred_set\./ {
            family = FILENAME ~ /mizar$/ ? "mizar" : "hol4"
            if ($2 in develop || $2 ~ /^.thm\.relation\./) print name >(out "/" family "-develop")
            else if (!(statement() in reported)) print name >(out "/" family "-train")
        }' "$scratch/sampled-develop" "$scratch/statements" "$scratch/mizar" "$scratch/hol4"
    awk -v data="$data" -v out="$out" '{ print data "/assorted/" $1 >(out "/assorted-" $2) }' "${ASSORTED_SPLIT:-$data/assorted-split.tsv}"
}

# Builds an example of the prover's crate, and runs it.
run_example() {
    cargo run --quiet --release --locked -p premisa-saturation --example "$1" -- "${@:2}"
}
