#!/bin/sh
# JupyterLab on loopback, with no news, update check, package manager or terminals, and none of the user's settings.
set -e
rm -rf notebooks state
mkdir notebooks
export JUPYTER_CONFIG_DIR="$PWD/config" JUPYTER_DATA_DIR="$PWD/state/data" JUPYTER_RUNTIME_DIR="$PWD/state/run"
export JUPYTERLAB_SETTINGS_DIR="$PWD/state/settings" JUPYTERLAB_WORKSPACES_DIR="$PWD/state/workspaces"
export IPYTHONDIR="$PWD/state/ipython" PATH="$PWD/venv/bin:$PATH"
exec jupyter-lab --no-browser --allow-root --ip=127.0.0.1 --port="$PORT" --ServerApp.port_retries=0 \
  --ServerApp.root_dir=notebooks --IdentityProvider.token=trial-token --ServerApp.terminals_enabled=False \
  --LabApp.news_url=None --LabApp.extension_manager=readonly --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate
