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

export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

let toastTimer;

export function toast(text, isBad = false) {
  const box = byId("toast");
  clearTimeout(toastTimer);
  box.textContent = text;
  box.className = isBad ? "bad" : "";
  box.hidden = !text;
  toastTimer = setTimeout(() => (box.hidden = true), isBad ? 9000 : 4000);
}

export function openDialog(title, ...children) {
  const dialog = byId("dialog");
  const close = button("Close", closeDialog, "close");
  dialog.replaceChildren(html("div", {}, html("h2", { id: "dialog-title", tabindex: -1, autofocus: "" }, title), ...children, close));
  dialog.onclick = (event) => event.target === dialog && closeDialog();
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
