const build = new URLSearchParams(location.search).get("build");
const WIDTH = 480;
const MIN_STEP = 3;
const track = document.querySelector("#track");
const slides = [...track.children];
let index = 0;
let offset = 0;
let frame = 0;

function draw() {
  track.style.transform = `translateX(${-offset}px)`;
}

function glide() {
  const gap = index * WIDTH - offset;
  // A minimum step keeps the tail of the easing from crawling.
  const step = Math.max(Math.abs(gap) * 0.1, MIN_STEP);
  const arrives = step >= Math.abs(gap) && build !== "overshoot";
  offset = arrives ? index * WIDTH : offset + Math.sign(gap) * step;
  draw();
  if (offset !== index * WIDTH) frame = requestAnimationFrame(glide);
}

function show(wanted) {
  if (wanted < 0 || wanted >= slides.length) return;
  if (build === "restart-from-slot") offset = index * WIDTH;
  index = wanted;
  slides.forEach((slide, i) => slide.setAttribute("aria-hidden", i !== index));
  document.querySelector("#count").textContent = `${index + 1} of ${slides.length}`;
  if (build === "css-transition") {
    offset = index * WIDTH;
    draw();
  } else {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(glide);
  }
}

track.classList.toggle("transition", build === "css-transition");
document.querySelector("#previous").onclick = () => show(index - 1);
document.querySelector("#next").onclick = () => show(index + 1);
show(0);
