import { Decisions } from "../charging/decisions.js";
import { Fleet, tiles } from "../charging/fleet.js";
import { goalsCard } from "../charging/goals.js";
import { limitsCard } from "../charging/limits.js";
import { nowCard } from "../charging/now.js";
import { PlanCard } from "../charging/plan.js";
import { h } from "../lib/dom.js";
import { linkTo } from "../lib/route.js";
import { notice } from "../parts/blocks.js";
import { icon } from "../parts/icons.js";
import { PlotWidth } from "../parts/plot.js";
import { problemsOf } from "./devices.js";

const MOST_SIDE_BY_SIDE = 4;

export class ChargingView {
  name = "charging";
  title = "Charging";
  #page;
  #fleet;
  #plan;
  #decisions;
  #width = new PlotWidth();

  constructor(page) {
    this.#page = page;
    this.#fleet = new Fleet(page);
    this.#plan = new PlanCard(page);
    this.#decisions = new Decisions(page);
  }

  render(route) {
    return h("div.view", { "data-key": this.name }, this.#problems(), this.#chargers(route.charger));
  }

  afterDraw() {
    this.#width.measure(this.#page);
  }

  /** A charger's own trouble is on its card, and a car may simply be asleep. */
  #problems() {
    const problems = problemsOf(this.#page.state).filter(({ kind }) => kind !== "charger" && kind !== "car");
    return problems.map(({ title, message }) => notice("warn", h("p", h("strong", `${title}: `), message)));
  }

  #chargers(name) {
    const { chargers } = this.#page.state;
    const chosen = chargers.find((status) => status.charger === name);
    if (!chargers.length) {
      return [h("h1", "No charger yet"), h("p.empty", "Run ", h("code", "nightwatt init"), " to find yours.")];
    }
    if (chargers.length > MOST_SIDE_BY_SIDE) {
      if (!chosen) return this.#fleet.render();
      return [h("a.back", { href: linkTo(this.name) }, icon("back"), "All chargers"), this.#charger(chosen)];
    }
    const status = chosen ?? chargers[0];
    return [chargers.length > 1 && tiles(this.#page, chargers, status), this.#charger(status)];
  }

  #charger(status) {
    const page = this.#page;
    const plan = page.state.plans.find(({ charger }) => charger === status.charger);
    return h(
      "div.charger",
      { "data-key": status.charger },
      nowCard(page, status, plan),
      this.#plan.render(status, plan, this.#width.pixels),
      goalsCard(page, status),
      limitsCard(page, status),
      this.#decisions.render(status),
    );
  }
}
