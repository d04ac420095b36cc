// What the charts share. They are drawn at their size in pixels, so that their text is never scaled.

import { h, svg } from "../lib/dom.js";

const WIDTH_UNTIL_MEASURED = 320;

export const scale = (from, to, start, end) => (value) => start + ((value - from) / (to - from)) * (end - start);

/** Round values that enclose zero and all of `values`. */
export function ticksFor(values) {
  const low = Math.min(0, ...values);
  const high = Math.max(0, ...values) || (low ? 0 : 1);
  const rough = (high - low) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= rough);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step - 1e-9) - first + 1 }, (_, index) => (first + index) * step);
}

/** Room for the longest of some labels. */
export const marginFor = (labels) => 8 + 6.5 * Math.max(...labels.map((label) => label.length));

export function grid(ticks, label, y, left, right) {
  return ticks.map((tick) => [
    svg("line.grid", { x1: left, x2: right, y1: y(tick), y2: y(tick) }),
    svg("text.end", { x: left - 6, y: y(tick) + 4 }, label(tick)),
  ]);
}

/** Each entry is `[kind, label]`, or false. */
export function legend(entries) {
  const entry = ([kind, label]) => h("li", h("span.swatch", { "data-kind": kind }), label);
  return h("ul.legend", { "aria-hidden": "true" }, entries.filter(Boolean).map(entry));
}

/** The width of the view's one `.plot`. */
export class PlotWidth {
  pixels = WIDTH_UNTIL_MEASURED;

  measure(page) {
    const pixels = document.querySelector(".plot")?.clientWidth;
    if (!pixels || pixels === this.pixels) return;
    this.pixels = pixels;
    page.redraw();
  }
}
