#!/bin/sh
# Usage, in this folder: install.sh NAME. Installs the app's pinned packages, unless they are there, and copies its
# sources into a folder to run in, so that nothing is written beside them.
set -e
packages=${TRACE_APPS_DIR:-$PWD/../.built/apps/packages}/$1
home=$PWD/../.built/apps/running/$1
mkdir -p "$packages" "$home"
packages=$(cd "$packages" && pwd)
cp -R "$1/." "$home"
if [ -f "$1/requirements.txt" ]; then
  [ -x "$packages/venv/bin/pip" ] || python3 -m venv "$packages/venv"
  "$packages/venv/bin/pip" install --quiet --disable-pip-version-check --no-deps -r "$1/requirements.txt"
  ln -sfn "$packages/venv" "$home/venv"
fi
if [ -f "$1/package.json" ]; then
  same='assert.deepEqual(...process.argv.slice(1).map((folder) => require(folder + "/package.json").dependencies))'
  if ! { [ -f "$packages/node_modules/.package-lock.json" ] && node -e "$same" "$home" "$packages" 2>/dev/null; }; then
    cp "$1/package.json" "$1/package-lock.json" "$packages"
    (cd "$packages" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error)
  fi
  ln -sfn "$packages/node_modules" "$home/node_modules"
fi
