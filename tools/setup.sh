# shellcheck shell=bash
# Installation steps that build.sh and .ci/run share.

# With these CPack finds what a .deb depends on.
# shellcheck disable=SC2034
PACKAGING_PACKAGES=(dpkg-dev file)

say() {
  echo "psim: $*" >&2
}

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  say "installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Runs a command, as root, while Debian's packages may not start their services. A policy that exists is left alone.
without_starting_services() (
  policy=/usr/sbin/policy-rc.d
  if ((EUID == 0)) && [[ ! -e $policy ]]; then
    trap 'rm -f "$policy"' EXIT
    printf '#!/bin/sh\nexit 101\n' >"$policy"
    chmod +x "$policy"
  fi
  "$@"
)

# Prints the folder of the conda environment that a file describes, and makes it the first time.
conda_environment() {
  local file=$1 prefix tool
  prefix=${XDG_CACHE_HOME:-$HOME/.cache}/psim-build/$(sha256sum <"$file" | cut -c 1-12)
  if [[ ! -e $prefix/.complete ]]; then
    if ! read -r tool < <(type -P micromamba "${MAMBA_EXE:-mamba}" "${CONDA_EXE:-conda}"); then
      say "installing $file needs micromamba, mamba or conda, and none is on PATH"
      return 1
    fi
    say "installing $file from conda-forge in $prefix"
    rm -rf "$prefix"
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$tool" env create --quiet --prefix "$prefix" --file "$file" >&2 || return 1
    touch "$prefix/.complete"
  fi
  echo "$prefix"
}

# One job a core, as far as memory allows: a compiler may need 2 GB.
parallel_jobs() {
  awk -v cores="$(nproc)" '/^MemAvailable/ { fit = int($2 / 2e6); print (fit < 1 ? 1 : fit < cores ? fit : cores) }' /proc/meminfo
}
