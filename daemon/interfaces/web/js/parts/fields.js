// Labelled inputs. Options are `[value, label]`.

import { DAYS } from "../lib/days.js";
import { h } from "../lib/dom.js";

export function field(label, attributes, hint) {
  const hintId = hint && `${attributes.name}-hint`;
  const input = h("input", { ...attributes, "aria-describedby": hintId });
  return h("div.field", h("label", h("span", label), input), hint && h("small", { id: hintId }, hint));
}

export function numberField(label, attributes, hint) {
  return field(label, { type: "number", step: "any", ...attributes }, hint);
}

export const PERCENT = { min: 0, max: 100, inputmode: "decimal" };

export function select(label, attributes, options, chosen) {
  const option = ([value, text]) => h("option", { value, selected: value === chosen }, text);
  const id = `${attributes.name}-select`;
  return h(
    "div.field",
    h("label", { for: id }, h("span", label)),
    h("select", { id, ...attributes }, options.map(option)),
  );
}

export const named = (names) => names.map((name) => [name, name]);

export function choice(legend, name, options, chosen) {
  const option = ([value, text]) =>
    h("label", h("input", { type: "radio", name, value, checked: value === chosen }), h("span", text));
  return h("fieldset.field", h("legend", legend), h("div.segments", options.map(option)));
}

export function checkbox(label, name, checked) {
  return h("label.checkbox", h("input", { type: "checkbox", name, checked }), label);
}

export function daysField(chosen) {
  const day = ([value, name]) => {
    const attributes = { type: "checkbox", name: "days", value, checked: chosen.includes(value), "aria-label": name };
    return h("label", h("input", attributes), h("span", { "aria-hidden": "true" }, name.slice(0, 2)));
  };
  return h("fieldset.field", h("legend", "Days"), h("div.segments.days", Object.entries(DAYS).map(day)));
}

export function readDays(data) {
  if (!data.has("days")) throw new Error("Choose at least one day.");
  return data.getAll("days").join(",");
}

export const readNumber = (data, name) => (data.get(name) ? Number(data.get(name)) : null);

/** Fields that count only while the input `name` has `value`. */
export const onlyIf = (name, value, ...fields) =>
  h("fieldset.only-if", { "data-name": name, "data-value": value }, fields);
