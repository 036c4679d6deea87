"""Ends the kernels of earlier replays, and puts the notebook back."""

import json
import shutil
import sys
from urllib.request import ProxyHandler, Request, build_opener


def ask(method, path):
    request = Request(f"http://127.0.0.1:{sys.argv[1]}/api/{path}?token=trial-token", method=method)
    with build_opener(ProxyHandler({})).open(request, timeout=60) as answer:
        return answer.read()


for session in json.loads(ask("GET", "sessions")):
    ask("DELETE", f"sessions/{session['id']}")
shutil.rmtree("notebooks/.ipynb_checkpoints", ignore_errors=True)
shutil.copyfile("demo.ipynb", "notebooks/demo.ipynb")
