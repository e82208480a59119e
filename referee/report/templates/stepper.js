// Shows one photo at a time. Without this script, as in a mail preview, the report lists them all.
const steps = [...document.querySelectorAll(".step")];
const chips = [...document.querySelectorAll(".chips a")];
const [previous, next, marks, bar] = ["#previous", "#next", "#marks", "nav"].map((name) => document.querySelector(name));
let current = 0;

function show(number) {
  current = Math.max(0, Math.min(number, steps.length - 1));
  steps.forEach((step, i) => step.classList.toggle("shown", i === current));
  chips.forEach((chip, i) => chip.setAttribute("aria-current", i === current ? "step" : "false"));
  previous.disabled = current === 0;
  next.disabled = current === steps.length - 1;
  const chip = chips[current];
  chip.parentNode.scrollLeft = chip.offsetLeft - (chip.parentNode.clientWidth - chip.offsetWidth) / 2;
}

function go(number) {
  show(number);
  history.replaceState(null, "", `#${steps[current].id}`);
  const top = document.querySelector("header").getBoundingClientRect().bottom + scrollY;
  if (scrollY > top) scrollTo(0, top);
}

const followAddress = () => show(steps.findIndex((step) => `#${step.id}` === location.hash));

// A report that has been mailed or moved has no index above it.
const up = document.querySelector("#up");
if (up && decodeURIComponent(location.pathname).normalize().endsWith(`/${up.dataset.path}`)) {
  up.firstChild.href = "../../index.html";
  up.hidden = false;
}

document.body.classList.add("stepping");
chips.forEach((chip, i) => chip.addEventListener("click", (event) => { event.preventDefault(); go(i); }));
previous.addEventListener("click", () => go(current - 1));
next.addEventListener("click", () => go(current + 1));
marks.addEventListener("change", () => document.body.classList.toggle("bare", !marks.checked));
addEventListener("hashchange", () => { followAddress(); bar.scrollIntoView(); });
addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (by && !event.altKey && !event.metaKey && !event.ctrlKey) go(current + by);
});
followAddress();
