#!/bin/sh
# Installs what is missing and puts the command at .venv/bin/bench.
# Usage: scripts/setup.sh [GROUP...], with the groups of scripts/debian-packages.txt.
set -eu
cd "$(dirname "$0")/.."

missing_packages() {
    for group in "$@"; do
        for package in $(sed -n "s/^$group: *//p" scripts/debian-packages.txt); do
            dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
                printf '%s ' "$package"
        done
    done
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif [ -t 0 ]; then
        sudo "$@"
    else
        sudo -n "$@"
    fi
}

apt_install() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        --no-remove "$@" >/dev/null
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "setup: no apt-get here; \`bench doctor\` says which libraries are missing" >&2
        return
    fi
    missing=$(missing_packages "$@")
    [ -n "$missing" ] || return 0
    if ! as_root true; then
        echo "setup: carrying on without some packages. Later: sudo apt install $missing" >&2
        return
    fi
    echo "setup: installing $missing" >&2
    as_root apt-get update -qq || true
    # shellcheck disable=SC2086
    ! apt_install $missing 2>/dev/null || return 0
    # A release or an architecture may lack some package, which must not cost the others.
    failed=
    for package in $missing; do
        apt_install "$package" || failed="$failed $package"
    done
    [ -z "$failed" ] || echo "setup: could not install$failed; carrying on without" >&2
}

find_python() {
    for python in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11}; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    echo "setup: fieldbench needs Python 3.11 or later; name one with PYTHON=..." >&2
    exit 2
}

install_python_packages() {
    stamp=$(pwd | cat - pyproject.toml requirements.txt | cksum)
    [ "$(cat .venv/stamp 2>/dev/null)" != "$stamp" ] || return 0
    echo "setup: installing the Python packages of requirements.txt into .venv" >&2
    python=$(find_python)
    if command -v uv >/dev/null; then
        uv venv --quiet --seed --allow-existing --python "$python" .venv
        pip="uv pip install --quiet --compile-bytecode --python .venv/bin/python"
    else
        "$python" -m venv .venv
        pip=".venv/bin/python -m pip install --quiet --disable-pip-version-check"
    fi
    $pip -r requirements.txt
    $pip --no-deps --no-build-isolation --editable .
    .venv/bin/python -m compileall -q cmd impls
    echo "$stamp" >.venv/stamp
}

install_packages run "$@"
install_python_packages
