import { h } from "../lib/dom.js";
import { icon } from "./icons.js";

const READING_MS = 4000;
const READING_MS_PER_LETTER = 50;

/** The latest answer and the latest news. They go once they can have been read, unless they are bad. */
export class Toasts {
  #region;

  constructor(region) {
    this.#region = region;
  }

  answer(message, tone) {
    this.#show("answer", message, tone);
  }

  news({ kind, message, speak, urgent }) {
    // A goal at risk shows on its charger, for just as long as it is true.
    if (speak && kind !== "goal_at_risk") this.#show("news", message, urgent ? "bad" : "waiting");
  }

  #show(kind, message, tone) {
    const dismiss = h("button.icon-button", { "aria-label": "Dismiss", onclick: () => toast.remove() }, icon("close"));
    const toast = h(`div.toast.${kind}`, { "data-tone": tone }, h("p", message), dismiss);
    this.#region.querySelector(`.${kind}`)?.remove();
    this.#region.append(toast);
    if (tone !== "bad") setTimeout(() => toast.remove(), READING_MS + message.length * READING_MS_PER_LETTER);
  }
}
