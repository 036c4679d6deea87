const build = new URLSearchParams(location.search).get("build");
const [heading, skeleton, rename, note] = ["#name", "#skeleton", "#rename", "#status"].map((selector) =>
  document.querySelector(selector),
);
const blank = document.querySelector("#field");
const state = { name: heading.textContent, editing: false, refreshing: false, note: "" };
let field = blank;
let saves = 0;

function update(change) {
  Object.assign(state, change);
  const waiting = state.refreshing && build === "skeleton-on-refresh";
  heading.textContent = state.name;
  heading.hidden = state.editing || waiting;
  skeleton.hidden = state.editing || !waiting;
  field.hidden = !state.editing;
  note.textContent = state.note;
}

function start() {
  if (!state.editing) {
    if (build === "mounted-field") {
      field = blank.cloneNode();
      rename.before(field);
    }
    field.value = state.name;
    update({ editing: true });
  }
  field.focus();
  field.setSelectionRange(field.value.length, field.value.length);
}

function stop() {
  rename.focus();
  update({ editing: false });
  if (build === "mounted-field") field.remove();
}

async function request(options) {
  const response = await fetch("api/project", options);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.json();
}

async function save(name) {
  const mine = ++saves;
  const ifLatest = (change) => mine === saves && update(change);
  update({ name, note: "Saving…", refreshing: false });
  try {
    await request({ method: "PUT", body: JSON.stringify({ name }) });
    ifLatest({ refreshing: true });
    const project = await request();
    ifLatest({ name: project.name, note: "Saved", refreshing: false });
  } catch {
    ifLatest({ note: "Not saved", refreshing: false });
  }
}

if (build === "mounted-field") blank.remove();
rename.onclick = start;
addEventListener("keydown", (event) => {
  if (event.target !== field || !["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  const name = field.value.trim();
  stop();
  if (event.key === "Enter" && name) save(name);
});
