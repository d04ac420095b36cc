// The pieces that views are made of.

import { h } from "../lib/dom.js";
import { icon } from "./icons.js";

export function card(title, action, ...content) {
  return h(
    "section.card",
    { "data-key": title, "aria-label": title },
    h("div.heading", h("h2", title), action),
    content,
  );
}

export function notice(tone, ...content) {
  return h("div.notice", { "data-tone": tone }, icon("warning"), content);
}

export const tag = (text, tone) => h("span.tag", { "data-tone": tone }, text);

/** Each entry is `[term, value, note?]`, or false. */
export function facts(selector, entries) {
  const fact = ([term, value, note]) => h("div", h("dt", term), h("dd", value, note && h("small", note)));
  return h(`dl.${selector}`, entries.filter(Boolean).map(fact));
}

/** A line of a list: what it is on the left, and what can be done with it on the right. */
export function row(key, title, notes, actions) {
  const lines = notes.filter(Boolean).map((note) => h("p.note", note));
  return h("li.row", { "data-key": key }, h("div.row-text", h("strong", title), lines), h("div.buttons", actions));
}

/** The first cell of each row heads it. */
export function table(caption, columns, rows) {
  const line = ([first, ...others]) =>
    h(
      "tr",
      h("th", { scope: "row" }, first),
      others.map((cell) => h("td", cell)),
    );
  const head = h(
    "thead",
    h(
      "tr",
      columns.map((column) => h("th", { scope: "col" }, column)),
    ),
  );
  const region = { "data-key": caption, role: "group", "aria-label": caption, tabindex: 0 };
  return h("div.table", region, h("table", h("caption", caption), head, h("tbody", rows.map(line))));
}

/** What a `Remote` gives: its value through `render`, and word of a failure. */
export function loaded({ value, error }, render) {
  return [error && notice("bad", h("p", error.message)), value ? render(value) : !error && h("p.empty", "Loading…")];
}

/** Its content is built only while it is open. */
export class Disclosure {
  #page;
  #isOpen = false;

  constructor(page) {
    this.#page = page;
  }

  render(summary, content) {
    const onclick = (event) => {
      event.preventDefault();
      this.#isOpen = !this.#isOpen;
      this.#page.redraw();
    };
    return h("details", { open: this.#isOpen }, h("summary", { onclick }, summary), this.#isOpen && content());
  }
}
