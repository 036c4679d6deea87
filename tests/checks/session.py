"""Short ways to write the pages and sessions that the checks are tried on."""

ESCAPE = {"kind": "press", "key": "Escape"}
TAB = {"kind": "press", "key": "Tab"}


def page(script="", css="", html=""):
    """A button at (100, 100) and a hidden panel below it. `show(on)` is what a click or Escape does."""
    return f"""<!doctype html>
    <style>
      body {{ margin: 0 }}
      #trigger, #other {{ position: absolute; left: 100px; top: 100px; width: 100px; height: 30px }}
      #other {{ left: 600px }}
      #panel {{ position: absolute; left: 100px; top: 140px; width: 200px; height: 100px; background: teal }}
      {css}
    </style>
    <button id=trigger data-trace-id=trigger>Open</button>
    <button id=other data-trace-id=other>Other</button>
    <div id=panel data-trace-id=panel hidden><button id=inner data-trace-id=inner>Inner</button></div>
    {html}
    <script>
      let on = false, timer;
      let show = (on) => (panel.hidden = !on);
      const fade = (on, ms = 200) => {{
        for (const running of panel.getAnimations()) running.cancel();
        panel.hidden = false;
        panel.animate({{opacity: on ? [0.2, 1] : [1, 0.2]}}, ms).onfinish = () => (panel.hidden = !on);
      }};
      trigger.onclick = () => void show(on = !on);
      onkeydown = (event) => void (event.key === "Escape" && on && show(on = false));
      {script}
    </script>"""


def click(target="trigger", **more):
    return {"kind": "click", "target": target, **more}


def hover(target="trigger", **more):
    return {"kind": "hover", "target": target, **more}


def move(x, y, **more):
    return {"kind": "move", "x": x, "y": y, **more}


def scroll(dy):
    return {"kind": "scroll", "dy": dy}


def resize(width, height=600):
    return {"kind": "resize", "width": width, "height": height}


def rule(on, state, key="panel"):
    return {"key": key, "on": on, "state": state}


TOGGLES = [rule(click(), "toggle")]
TALL = "body { height: 3000px }"
