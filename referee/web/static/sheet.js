// A deskewed page, as an SVG whose units are millimetres.

import { svg } from "./dom.js";

const FINGER_PX = 22;
const LETTER_PX = 13;
const AIM_STEP_MM = 3;
const WAYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const pxPerMm = (sheet) => sheet.getScreenCTM()?.a || 3;

const lettering = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const sheet = target.querySelector(".sheet");
    sheet.style.setProperty("--letter", `${Math.max(3.6, LETTER_PX / pxPerMm(sheet))}px`);
  }
});

// The old picture stays underneath until the new one has come, so the page does not flash.
export function drawSheet(sheet, url, [width, height], ...marks) {
  const focused = sheet.contains(document.activeElement) && document.activeElement.dataset.key;
  const pictures = [...sheet.querySelectorAll("image")].slice(-1);
  if (pictures[0]?.getAttribute("href") !== url) {
    const onload = () => pictures.length > 1 && pictures[0].remove();
    pictures.push(svg("image", { href: url, width, height, preserveAspectRatio: "none", onload }));
  }
  for (const child of [...sheet.children]) if (!pictures.includes(child) && !child.matches(".aim")) child.remove();
  sheet.setAttribute("viewBox", `0 0 ${width} ${height}`);
  sheet.append(...pictures.filter((picture) => !picture.isConnected), ...marks.flat());
  sheet.append(...sheet.querySelectorAll(".aim"));
  sheet.removeAttribute("hidden");
  if (focused) sheet.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  lettering.unobserve(sheet.parentNode);
  lettering.observe(sheet.parentNode);
}

export function clearSheet(sheet) {
  sheet.setAttribute("hidden", "");
  sheet.replaceChildren();
}

// A path of one point is drawn as a dot.
export const line = (path, className) => svg("polyline", { class: className, points: [path[0], ...path].join(" ") });

export function onTap(sheet, handle) {
  sheet.addEventListener("click", (event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(sheet.getScreenCTM().inverse());
    const { width, height } = sheet.viewBox.baseVal;
    if (x >= 0 && y >= 0 && x <= width && y <= height) handle([x, y], FINGER_PX / pxPerMm(sheet));
  });
}

// The keyboard's way to tap: the arrows move a ring, and Enter taps under it.
export function onAim(sheet, handle) {
  let at = null;
  const aim = svg("circle", { class: "aim", r: 4 });
  const move = ([right, down], stepMm) => {
    const { width, height } = sheet.viewBox.baseVal;
    const [x, y] = at ?? [width / 2, height / 2];
    at = [Math.max(0, Math.min(width, x + right * stepMm)), Math.max(0, Math.min(height, y + down * stepMm))];
    aim.setAttribute("cx", at[0]);
    aim.setAttribute("cy", at[1]);
    sheet.append(aim);
  };
  sheet.setAttribute("tabindex", 0);
  sheet.addEventListener("keydown", (event) => {
    if (event.target !== sheet) return;
    if (event.key in WAYS) event.preventDefault();
    move(WAYS[event.key] ?? [0, 0], AIM_STEP_MM * (event.shiftKey ? 5 : 1));
    onEnter(() => handle(at, AIM_STEP_MM))(event);
  });
  sheet.addEventListener("keyup", (event) => event.target === sheet && move([0, 0], 0));
}

export function distanceTo([x, y], path) {
  const distances = path.map(([ax, ay], i) => {
    const [bx, by] = path[i + 1] ?? path[i];
    const [dx, dy] = [bx - ax, by - ay];
    const along = Math.max(0, Math.min(1, ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1)));
    return Math.hypot(x - ax - along * dx, y - ay - along * dy);
  });
  return Math.min(...distances);
}

export function nearest(things, distance, reach) {
  const [best] = [...things].sort((a, b) => distance(a) - distance(b));
  return best && distance(best) < reach ? best : null;
}

export const onEnter = (handle) => (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), handle());
