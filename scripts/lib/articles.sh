# shellcheck shell=bash
# The division of Mizar's articles into train, develop, test and benchmark. $MIZAR_SPLIT names its table, which has
# an article and its label on each line, and defaults to DATA_DIR/mizar-split.tsv.

# Usage: formulas_labelled DATA_DIR LABEL_REGEX
# Prints the names of the formulas of mizar40 whose articles have such a label. A name ends with its article.
formulas_labelled() {
    awk -F '[(,\t]' -v wanted="^($2)\$" '
        NR == FNR { label[$1] = $2; next }
        {
            for (rest = $2; sub(/^[^_]*_/, "", rest);) {
                if (rest in label) {
                    if (label[rest] ~ wanted) print $2
                    break
                }
            }
        }' "${MIZAR_SPLIT:-$1/mizar-split.tsv}" "$1/mizar40/library.p"
}
