// The charts lie below the player. While one is in use, the frames float in the room above or below it.

const MARGIN_PX = 8;
/** @type {AbortController | undefined} */
let docked;

/** They go back when the user scrolls or turns to something else. @param {Element} chart */
export function keepFramesInSight(chart) {
  const stage = document.querySelector(".stage");
  const home = stage?.parentElement;
  if (!(stage instanceof HTMLElement) || !home) return;
  const place = home.getBoundingClientRect();
  if (place.top >= 0 && place.bottom <= innerHeight) return;
  docked?.abort();
  const { top, bottom } = chart.getBoundingClientRect();
  const side = top > innerHeight - bottom ? "above" : "below";
  home.style.height = `${place.height}px`;
  stage.style.setProperty("--room", `${Math.max(top, innerHeight - bottom) - 2 * MARGIN_PX}px`);
  stage.classList.add("docked", side);

  const dock = (docked = new AbortController());
  const { signal } = dock;
  signal.addEventListener("abort", () => {
    stage.classList.remove("docked", side);
    home.style.height = "";
  });
  const scrolledTo = scrollY;
  /** @param {Event} event */
  const leave = ({ target }) => {
    if (!(target instanceof Node && (chart.contains(target) || stage.contains(target)))) dock.abort();
  };
  addEventListener("scroll", () => scrollY === scrolledTo || dock.abort(), { signal });
  addEventListener("resize", () => dock.abort(), { signal });
  // Before a link acts, so that it finds the stage at home.
  for (const type of ["click", "focusin"]) addEventListener(type, leave, { signal, capture: true });
}
