// The way back to the home page, on a page that was reached from it. By itself, a page lies at the root.

import { html } from "./dom.js";

const HAS_HOME = /^\/[^/]+\/$/.test(location.pathname);

/** @param {string} className */
export const homeLink = (className = "") =>
  HAS_HOME && html("a", { class: `button ${className}`, href: "../" }, "Home");
