"""Tiny pages. A click on `go` runs the test's code, and `log` notes an effect with the virtual time since the click."""

import io
import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

from trace_ui.recording import store

CLICK = {"kind": "click", "target": "go"}
FRAME = 16.67

LOGGER = """
const notes = JSON.parse(sessionStorage.notes ?? "[]");
let zero = 0;
const since = () => Math.round((performance.now() - zero) * 100) / 100;
const show = () => document.querySelector("[data-trace-id=out]").dataset.traceState = JSON.stringify(notes);
const note = (value) => { notes.push(value); sessionStorage.notes = JSON.stringify(notes); show(); };
const log = (what) => note([what, since()]);
show();
"""


def page(on_click="", body="", script="", head=""):
    return f"""<!doctype html><meta charset=utf-8>{head}<body style="margin:0">
<button data-trace-id="go" style="position:fixed;right:0;top:0;z-index:9">Go</button><i data-trace-id="out"></i>{body}
<script>{LOGGER}
document.querySelector("[data-trace-id=go]").onclick = async (event) => {{ zero = performance.now(); {on_click} }};
{script}</script>"""


def wait(ms):
    return {"kind": "wait", "ms": ms}


def clicked(ms=600, **more):
    return {"actions": [CLICK, wait(ms)], **more}


def notes(recording):
    return json.loads(recording.samples[-1].targets["out"][0].state)


def times(recording):
    return dict(notes(recording))


def match(recording, name, frame=-1):
    return recording.samples[frame].targets[name][0]


def picture(recording, frame=-1):
    return Image.open(io.BytesIO(store.read(recording, recording.pictures[frame]))).convert("RGB")


def hashes(recording):
    return store.geometry_hash(recording), store.pixel_hash(recording)


def png(colour, size=(20, 20)):
    encoded = io.BytesIO()
    Image.new("RGB", size, colour).save(encoded, "PNG")
    return encoded.getvalue()


@contextmanager
def server(routes, delays=None):
    """Serve `routes`: by path, a body, or a function that answers through the handler. Yields the URL and the requests."""
    seen = []
    closing = threading.Event()
    types = {"js": "text/javascript", "css": "text/css", "png": "image/png", "json": "application/json"}

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            self.closing = closing
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path = self.path.partition("?")[0]
            seen.append((self.command, self.path, dict(self.headers)))
            time.sleep((delays or {}).get(path, 0))
            answer = routes.get(path)
            body = answer(self) if callable(answer) else answer
            if body is not None or answer is None:
                self.answer(body or "", 200 if answer is not None else 404)

        do_POST = do_DELETE = do_GET

        def answer(self, body, status=200, **headers):
            body = body.encode() if isinstance(body, str) else body
            self.send_response(status)
            self.send_header("Content-Type", types.get(self.path.partition("?")[0].rpartition(".")[2], "text/html"))
            self.send_header("Content-Length", str(len(body)))
            for name, value in headers.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.handle_error = lambda *_: None
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{httpd.server_port}/", seen
        finally:
            closing.set()
            httpd.shutdown()
