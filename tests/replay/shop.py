"""A small real app: a sign-in with a CSRF token, a token that must be renewed, and pages of rows."""

import json
from base64 import urlsafe_b64encode
from contextlib import contextmanager
from itertools import count
from urllib.parse import parse_qs, urlsplit

from tests.replay.pages import page, server

PASSWORD = "admin/1 Ü"
API_KEY = "AIzaSy7d9Kq2LmX04vBn"
PAGING = ("Y3Vyc29yOjI0Mjc3", "c2Vjb25kOjk4NzY1")
ROWS = [
    {"key": "PROJ-101", "token": "0x6b175474e89094c4", "session": "Keynote", "owner": "ann@example.test"},
    {"key": "7f3a9c52-1b2d-4e6f-8a90-b1c2d3e4f5a6", "token": "ETH", "session": "s-20250115-a41f9c77", "owner": "bo"},
    {"key": "acme-corp", "token": "t", "session": "America/New_York", "owner": "cy"},
]

APP = """
const call = (url, token) => fetch(url, {headers: {Authorization: 'Bearer ' + token}});
const post = (url, body) => fetch(url, {method: 'POST', body: JSON.stringify(body), headers: {'X-CSRF-Token': csrf}});
const csrf = (await fetch('/csrf')).headers.get('X-CSRF-Token');
const answer = await post('/login', {user: user.value, password: pass.value});
if (!answer.ok) return note('refused');
let tokens = await answer.json();
note(JSON.parse(atob(tokens.token.split('.')[1])).name);
note(document.cookie.includes('workspace=acme-corp'));
for (let query = ''; query !== undefined; ) {
  const got = await call(`/rows?key=API_KEY${query}`, tokens.token);
  if (got.status === 401) { tokens = await (await post('/refresh', {refresh_token: tokens.refreshToken})).json(); continue }
  const {rows, token, nextPageToken} = await got.json();
  note([rows.map((row) => ({...row, owner: row.owner.length})), token ?? nextPageToken ?? null]);
  query = token ? '&token=' + token : nextPageToken && '&pageToken=' + nextPageToken;
}
note((await (await call('/row?key=7f3a9c52-1b2d-4e6f-8a90-b1c2d3e4f5a6', tokens.token)).json()).key)""".replace(
    "API_KEY", API_KEY
)
FORM = "<input id=user data-trace-id=user><input id=pass data-trace-id=pass type=password>"


@contextmanager
def shop():
    """Yields its URL, the requests that it had, and every credential that it issued."""
    issued, numbers, valid = [API_KEY], count(1), {}

    def fresh(kind):
        issued.append(f"{kind}9f8e7d6c5b{next(numbers)}a")
        valid[kind] = issued[-1]
        return issued[-1]

    def tokens():
        claims = urlsafe_b64encode(b'{"name":"Ann Lee "}').decode().rstrip("=")
        return json.dumps({"token": f"eyJhbGciOiJIUzI1NiJ9.{claims}.{fresh('sig')}", "refreshToken": fresh("re")})

    def login(handler):
        if handler.headers["X-CSRF-Token"] != valid["csrf"] or json.loads(handler.body)["password"] != PASSWORD:
            return handler.answer("no", 403)
        return handler.answer(tokens(), Set_Cookie=f"id={fresh('id')}; HttpOnly\r\nSet-Cookie: workspace=acme-corp")

    def refresh(handler):
        assert json.loads(handler.body)["refresh_token"] == valid["re"]
        return tokens()

    def rows(handler):
        if valid["sig"] not in handler.headers["Authorization"] or valid["id"] not in handler.headers["Cookie"]:
            return handler.answer("expired", 401)
        query = parse_qs(urlsplit(handler.path).query)
        if "token" in query:
            return json.dumps({"rows": ROWS[1:2], "nextPageToken": PAGING[1]})
        if "pageToken" in query:
            return json.dumps({"rows": ROWS[2:]})
        valid["sig"] = "expired"
        return json.dumps({"rows": ROWS[:1], "token": PAGING[0], "self": handler.path})

    routes = {
        "/": page(APP, FORM),
        "/csrf": lambda handler: handler.answer("", X_CSRF_Token=fresh("csrf")),
        "/login": login,
        "/refresh": refresh,
        "/rows": rows,
        "/row": json.dumps(ROWS[1]),
    }
    with server(routes) as (url, seen):
        yield url, seen, issued
