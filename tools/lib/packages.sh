# shellcheck shell=bash
# Debian and Ubuntu packages. Sourced by setup.sh.

# shellcheck disable=SC2034  # The scripts that source this use these.
{
  # cmake/Packages.cmake reads this line, for what the .deb depends on.
  run_packages=(ibverbs-utils infiniband-diags iproute2 iputils-ping libjs-chart.js netcat-openbsd nftables perftest procps)
  build_packages=(
    g++ cmake ninja-build pkgconf binutils
    libboost-dev libcli11-dev libedit-dev libfmt-dev libibumad-dev libibverbs-dev libmnl-dev
    libre2-dev libsqlite3-dev libtomlplusplus-dev libutf8proc-dev libvectorscan-dev
    nlohmann-json3-dev zlib1g-dev "${run_packages[@]}"
  )
  test_packages=(
    libgtest-dev libgmock-dev librapidcheck-dev tmux munge slurmctld slurmd slurm-client
    chromium fonts-dejavu-core python3-venv zsh
  )
  packaging_packages=(dpkg-dev patchelf)
  lint_packages=(clang-format clang-tidy-22 shellcheck eslint node-typescript python3-venv git)
}

is_installed() {
  dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

# Asks for a password only where someone is there to type it.
can_sudo() {
  command -v sudo >/dev/null && { sudo -n true 2>/dev/null || { [ -t 0 ] && [ -t 2 ] && sudo -v; }; }
}

# Usage: install_packages PACKAGE...    Never removes one: apt stops instead.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "this is not Debian or Ubuntu, so nothing is installed. It needs the likes of: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  local install=(apt-get install -y --no-remove --no-install-recommends "${missing[@]}")
  say "installing ${missing[*]}"
  if [ "$(id -u)" != 0 ]; then
    can_sudo || give_up "that needs root. Have this run, then start again:
  sudo sh -c 'apt-get update && ${install[*]}'"
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq </dev/null >&2 || say "apt-get update failed; trying anyway"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive "${install[@]}" -qq -o Dpkg::Use-Pty=0 </dev/null >&2 ||
    give_up "apt could not install those. rankdrill needs Debian 12, Ubuntu 24.04 or later."
}
