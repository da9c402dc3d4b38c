#!/bin/sh
# Usage: install.sh PROGRAM PACKAGE
# Installs PACKAGE with the system's package manager, unless PROGRAM is already on the PATH.
set -eu
program=$1 package=$2
has() { command -v "$1" >/dev/null 2>&1; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

has "$program" && exit 0
echo "$program is missing; installing $package" >&2
if has apt-get; then
    as_root apt-get update
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$package"
elif has brew; then
    brew install "$package"
elif has dnf; then
    as_root dnf install -y "/usr/bin/$program"
elif has pacman; then
    as_root pacman -S --noconfirm "$package"
elif has apk; then
    as_root apk add "$package"
else
    echo "No known package manager: install $program yourself, and run this again." >&2
    exit 1
fi
