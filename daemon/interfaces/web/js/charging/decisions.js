import { h } from "../lib/dom.js";
import { Remote } from "../lib/remote.js";
import { capital } from "../lib/words.js";
import { Disclosure, loaded, row, tag } from "../parts/blocks.js";

/** Why the charger was switched, the last few times. */
export class Decisions {
  #page;
  #explanation;
  #disclosure;

  constructor(page) {
    this.#page = page;
    this.#explanation = new Remote(page);
    this.#disclosure = new Disclosure(page);
  }

  render({ charger, rule, charging }) {
    const { api, clock } = this.#page;
    const line = ({ at, enabled, reason }) =>
      row(at, capital(clock.when(at)), [reason], enabled ? tag("On", "good") : tag("Off"));
    const list = ({ decisions }) => (decisions.length ? h("ul.rows", decisions.map(line)) : h("p.empty", "None yet."));
    const explanation = () =>
      this.#explanation.get(charger, [rule, charging], () => api.call("car_charger.explain", { charger }));
    return h(
      "div.card.decisions",
      this.#disclosure.render("Recent decisions", () => loaded(explanation(), list)),
    );
  }
}
