const build = new URLSearchParams(location.search).get("build");
const SLIDE = { duration: 280, easing: "ease-out" };
const calendar = document.querySelector("#calendar");
const months = document.querySelector("#months");
let field = null;
let cursor = null;

const utc = (month, day) => new Date(Date.UTC(cursor.getUTCFullYear(), month, day));
const lastDay = (month) => utc(month + 1, 0).getUTCDate();
const focusCursor = () => months.lastChild.children[cursor.getUTCDate() - 1].focus({ preventScroll: true });

function addMonth() {
  const month = cursor.getUTCMonth();
  const grid = document.createElement("div");
  grid.className = "month";
  for (let day = 1; day <= lastDay(month); day++) {
    const button = grid.appendChild(document.createElement("button"));
    button.textContent = day;
    button.onclick = () => pick(utc(month, day));
  }
  grid.firstChild.style.gridColumnStart = utc(month, 1).getUTCDay() + 1;
  const format = { month: "long", year: "numeric", timeZone: "UTC" };
  document.querySelector("#heading").textContent = cursor.toLocaleDateString("en-US", format);
  return months.appendChild(grid);
}

function turn(by) {
  const month = cursor.getUTCMonth() + by;
  cursor = utc(month, Math.min(cursor.getUTCDate(), lastDay(month)));
  const old = months.lastChild;
  const slide = addMonth().animate({ translate: [`${by * 100}%`, "0%"] }, SLIDE);
  if (build === "late-focus") slide.onfinish = focusCursor;
  else focusCursor();
  old.inert = true;
  old.animate({ translate: `${by * -100}%` }, { ...SLIDE, fill: "forwards" }).onfinish = () => old.remove();
}

function place() {
  if (!field) return;
  calendar.style.left = `${field.offsetLeft}px`;
  calendar.style.top = `${field.offsetTop + field.offsetHeight + 6}px`;
}

let placeTimer;
function placeSoon() {
  clearTimeout(placeTimer);
  placeTimer = setTimeout(place, 60);
}

function openFor(button) {
  field = button;
  cursor = new Date(field.dataset.date);
  months.replaceChildren();
  addMonth();
  if (build === "debounced-placement") placeSoon();
  else place();
  calendar.hidden = false;
  calendar.animate({ opacity: [0, 1] }, { duration: 120, easing: "ease-out" });
  focusCursor();
}

function dismiss() {
  field.focus();
  field = null;
  calendar.hidden = true;
}

function pick(date) {
  field.dataset.date = field.querySelector("span").textContent = date.toISOString().slice(0, 10);
  dismiss();
}

for (const button of document.querySelectorAll(".field")) {
  button.onclick = () => (field === button ? dismiss() : openFor(button));
}
calendar.onkeydown = (event) => {
  const act = { Escape: dismiss, PageDown: () => turn(1), PageUp: () => turn(-1) }[event.key];
  if (!act) return;
  event.preventDefault();
  act();
};
addEventListener("resize", placeSoon);
document.body.classList.toggle("restyle", build === "restyle");
