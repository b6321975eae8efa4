# shellcheck shell=bash
# Set-up that the scripts share. Sourcing it changes to the root of the checkout.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit

# Installs, with apt, the package of each COMMAND=PACKAGE whose command is not on PATH.
install_missing() {
    local pair packages=() as_root=()
    for pair in "$@"; do
        command -v "${pair%=*}" >/dev/null || packages+=("${pair#*=}")
    done
    ((${#packages[@]})) || return 0
    if ! command -v apt-get >/dev/null; then
        echo "error: there is no apt here, so please install these yourself: ${packages[*]}" >&2
        return 1
    fi
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${packages[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${packages[@]}" >&2
}

# Builds the optimised binary, and sets `premisa` to its absolute path. $PREMISA names one to use instead.
build_premisa() {
    [[ ${PREMISA:-} ]] || cargo build --release --locked
    # shellcheck disable=SC2034 # The caller uses it.
    premisa=$(realpath "${PREMISA:-${CARGO_TARGET_DIR:-target}/release/premisa}")
}
