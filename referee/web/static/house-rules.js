// Choosing the house rules: a preset, or each rule by itself.

import { button, closeDialog, html, openDialog, toast } from "./dom.js";
import { awaited, request } from "./server.js";

function field({ name, meaning, choices }, value) {
  const options = choices.map((choice) => html("option", { value: choice, selected: choice === value }, choice.replace("_", " ")));
  const typed = typeof value === "boolean" ? { type: "checkbox", checked: value } : { type: "text", value };
  return html("label", { class: "field" }, meaning, choices.length ? html("select", { name }, options) : html("input", { name, ...typed }));
}

export async function askForHouseRules() {
  const form = await awaited("Working…", request("house-rules"));
  if (!form) return;
  const refusal = html("p", { class: "warning", role: "alert", hidden: "" });
  const choose = async (values) => {
    try {
      toast((await request("house-rules", values)).said);
      closeDialog();
    } catch ({ message }) {
      Object.assign(refusal, { hidden: false, textContent: message }).scrollIntoView({ block: "nearest" });
    }
  };
  const presets = form.presets.map(({ name, text, values }) => {
    const isChosen = JSON.stringify(values) === JSON.stringify(form.values);
    return html("button", { "aria-pressed": `${isChosen}`, onclick: () => choose(values) }, name, html("span", { class: "quiet" }, text));
  });
  const fields = form.fields.map((rule) => field(rule, form.values[rule.name]));
  const typed = () => fields.map(({ lastChild: input }) => [input.name, input.type === "checkbox" ? input.checked : input.value]);
  const keep = button("Use these rules", () => choose(Object.fromEntries(typed())), "primary");
  openDialog(
    "House rules",
    html("div", { class: "list" }, presets),
    html("details", {}, html("summary", {}, "Each rule by itself"), html("div", {}, fields, keep)),
    refusal,
    html("p", { class: "quiet" }, "Turns that have been played are ruled again."),
  );
}
