const build = new URLSearchParams(location.search).get("build");
const FADE = build === "slow-zoom" ? { duration: 340, easing: "ease-in-out" } : { duration: 160 };
const [page, overlay, lightbox, photo, caption, closer] = [
  "main", "#overlay", "#lightbox", "#photo", "#caption", "#close",
].map((selector) => document.querySelector(selector));
const strip = [...lightbox.querySelectorAll("[data-photo]")];
let thumbnail = null;
let wanted = null;
let fade = null;

function paint(name, { title, colours }) {
  photo.dataset.showing = name;
  photo.style.background = colours ? `linear-gradient(${colours})` : "";
  caption.textContent = title;
}

async function load(name) {
  wanted = name;
  paint("loading", { title: "Loading…" });
  const details = await fetch(`photos/${name}.json`)
    .then((response) => response.json())
    .catch(() => ({ title: "This photo could not be loaded." }));
  if (name === wanted || build === "stale-photo") paint(name, details);
}

function fadeTo(opacity) {
  const from = overlay.hidden ? 0 : getComputedStyle(overlay).opacity;
  overlay.hidden = false;
  fade?.cancel();
  fade = overlay.animate({ opacity: [from, opacity] }, { ...FADE, fill: "forwards" });
  fade.onfinish = () => (overlay.hidden = opacity === 0);
}

function enlarge(button) {
  thumbnail = button;
  fadeTo(1);
  if (build === "slow-zoom") lightbox.animate({ scale: [0.9, 1] }, FADE);
  overlay.inert = false;
  closer.focus();
  page.inert = true;
  load(button.dataset.photo);
}

function dismiss() {
  page.inert = false;
  thumbnail.focus();
  overlay.inert = true;
  fadeTo(0);
}

for (const button of page.querySelectorAll("button")) button.onclick = () => enlarge(button);
for (const button of strip) button.onclick = () => load(button.dataset.photo);
closer.onclick = dismiss;
addEventListener("keydown", (event) => {
  if (!page.inert) return;
  if (event.key === "Escape") dismiss();
  const [edge, wrapTo] = event.shiftKey ? [strip[0], closer] : [closer, strip[0]];
  if (event.key === "Tab" && event.target === edge) {
    event.preventDefault();
    wrapTo.focus();
  }
});
