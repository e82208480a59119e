// Building the page. Text only ever goes in as text, never as markup.

export const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined && value !== false) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

export const present = (children) => children.flat().filter((child) => child || child === 0);

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (label, onclick, className) => html("button", { class: className, onclick }, label);

export const row = (...children) => html("div", { class: "row" }, ...children);

export const isTouched = matchMedia("(pointer: coarse)").matches;

export const bringIntoView = (node, block = "nearest") => node.scrollIntoView({ block, behavior: "smooth" });

// Whoever works by keyboard keeps their place when the part that they are in is drawn again.
export function refill(parent, ...children) {
  const nameOf = (node) => node.dataset.key ?? node.textContent;
  const focused = parent.contains(document.activeElement) && document.activeElement !== parent && document.activeElement;
  parent.replaceChildren(...present(children));
  if (!focused) return;
  const stops = [...parent.querySelectorAll("button, a, input, [tabindex]")];
  (stops.find((node) => nameOf(node) === nameOf(focused)) ?? stops[0])?.focus({ preventScroll: true });
}

export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

let toastTimer;

// A "busy" one stays until the next.
export function toast(text, mood = "") {
  const box = byId("toast");
  clearTimeout(toastTimer);
  box.textContent = text;
  box.className = mood;
  box.hidden = !text;
  if (mood !== "busy") toastTimer = setTimeout(() => (box.hidden = true), mood === "bad" ? 9000 : 4500);
}

export function openDialog(title, ...children) {
  const dialog = byId("dialog");
  const close = button("Close", closeDialog, "close");
  dialog.replaceChildren(html("div", {}, html("h2", { id: "dialog-title", tabindex: -1, autofocus: "" }, title), ...children, close));
  if (dialog.open) byId("dialog-title").focus();
  dialog.onclick = (event) => {
    if (event.target === dialog) closeDialog();
  };
  if (!dialog.open) dialog.showModal();
}

export const closeDialog = () => byId("dialog").close();

// Storage throws in some private windows.
export function remembered(name, value, where = "localStorage") {
  try {
    if (value !== undefined) window[where].setItem(name, value);
    return window[where].getItem(name);
  } catch {
    return value ?? null;
  }
}
