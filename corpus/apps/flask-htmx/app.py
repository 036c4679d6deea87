"""An address book whose pages htmx updates in parts."""

import json
import time
from pathlib import Path

from flask import Flask, render_template, request

app = Flask(__name__, static_folder="node_modules/htmx.org/dist", static_url_path="/static")
STORE = Path("contacts.json")
FIRST = [
    f"{given} {family}"
    for given in ("Ada", "Alan", "Grace", "Edsger")
    for family in ("Moss", "Reed", "Stone", "Vale", "Wren")
]


def contacts():
    return json.loads(STORE.read_text()) if STORE.exists() else FIRST


@app.get("/")
def index():
    wanted = request.args.get("q", "")
    found = [name for name in contacts() if wanted.lower() in name.lower()]
    if request.headers.get("HX-Trigger") == "search":
        time.sleep(0.2)
        return render_template("rows.html", names=found)
    return render_template("index.html", names=found, wanted=wanted)


@app.get("/contacts/new")
def form():
    return render_template("form.html")


@app.post("/contacts")
def add():
    name = request.form["name"]
    if name in contacts():
        return render_template("form.html", name=name, error=f"{name} is in the book already.")
    STORE.write_text(json.dumps([name, *contacts()]))
    headers = {"HX-Retarget": "#rows", "HX-Reswap": "afterbegin", "HX-Trigger": "added"}
    return render_template("rows.html", names=[name]), headers


@app.delete("/contacts/<name>")
def remove(name):
    STORE.write_text(json.dumps([other for other in contacts() if other != name]))
    return ""


@app.get("/contacts.csv")
def export():
    return "\n".join(contacts()), {"Content-Type": "text/csv", "Content-Disposition": "attachment"}
