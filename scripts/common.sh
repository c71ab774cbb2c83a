# shellcheck shell=bash
# Sourced by the other scripts. It leaves them at the top of the checkout.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

JOBS=$(getconf _NPROCESSORS_ONLN)
export JOBS

# Programs that scripts/install unpacks instead of installing, since their packages would start a service.
export DETCORD_TOOLS=$PWD/.tools
export PATH=$PATH:$DETCORD_TOOLS/usr/bin

say() {
    printf '== %s\n' "$*" >&2
}

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

# configure DIR [CMAKE OPTIONS...]
configure() {
    local dir=$1 generator=()
    shift
    if [[ ! -e $dir/CMakeCache.txt ]] && command -v ninja >/dev/null; then
        generator=(-G Ninja)
    fi
    cmake -S . -B "$dir" "${generator[@]}" --log-level=NOTICE "$@" >&2
}
