"""Keeps one comment on the pull request up to date. A refusal is a warning, since a fork's token may not write."""

import json
import os
from collections.abc import Iterator
from http.client import HTTPException
from itertools import count
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

PAGE_SIZE = 100
TIMEOUT_S = 30


def call(method: str, path: str, body: str | None = None) -> Any:
    headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
    data = None if body is None else json.dumps({"body": body}).encode()
    request = Request(os.environ["GITHUB_API_URL"] + path, data, headers, method=method)
    request.add_unredirected_header("Authorization", f"Bearer {os.environ['INPUT_TOKEN'].strip()}")
    with urlopen(request, timeout=TIMEOUT_S) as answer:
        return json.load(answer)


def comments(path: str) -> Iterator[Any]:
    for page in count(1):
        yield from (some := call("GET", f"{path}?per_page={PAGE_SIZE}&page={page}"))
        if len(some) < PAGE_SIZE:
            return


def own_login() -> str | None:
    """None for the token of a workflow or an app, which is no user's."""
    try:
        return str(call("GET", "/user")["login"])
    except HTTPError as error:
        if error.code != 403:
            raise
        return None


def update() -> None:
    env = os.environ
    issues = f"/repos/{env['GITHUB_REPOSITORY']}/issues"
    thread = f"{issues}/{int(env['PULL_REQUEST'])}/comments"
    marker = f"<!-- trace: {quote(env['INPUT_NAME'], safe='')} -->\n"
    run = f"{env['GITHUB_SERVER_URL']}/{env['GITHUB_REPOSITORY']}/actions/runs/{env['GITHUB_RUN_ID']}"
    body = f"{marker}{Path(env['SUMMARY']).read_text(encoding='utf-8')}\n[The run and its report]({run})\n"
    login = own_login()
    for comment in comments(thread):
        # Anyone can write the marker.
        author = comment.get("user") or {}
        is_own = author.get("login") == login if login else author.get("type") == "Bot"
        if is_own and (comment.get("body") or "").startswith(marker):
            call("PATCH", f"{issues}/comments/{comment['id']}", body)
            return
    call("POST", thread, body)


if __name__ == "__main__":
    try:
        update()
    except HTTPError as refusal:
        print(
            f"::warning::GitHub refused the comment ({refusal.code}). It needs `pull-requests: write`, which a fork "
            "does not get. The job's summary has the same text."
        )
    except (OSError, HTTPException, ValueError) as error:
        print(f"::warning::The comment was not written ({type(error).__name__}). The job's summary has the same text.")
