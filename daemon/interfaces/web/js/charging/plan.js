// The plan as a chart and, for those who cannot or would rather not read one, as tables.

import { h } from "../lib/dom.js";
import { Remote } from "../lib/remote.js";
import { kw, kwh, percent, without } from "../lib/words.js";
import { card, Disclosure, loaded, table, tag } from "../parts/blocks.js";
import { legend } from "../parts/plot.js";
import { planChart } from "./chart.js";
import { levelAt, outlookOf, rangeOf, slotAt } from "./outlook.js";

export class PlanCard {
  #page;
  #prices;
  #tables;
  #pointing;

  constructor(page) {
    this.#page = page;
    this.#prices = new Remote(page);
    this.#tables = new Disclosure(page);
    this.#pointing = {
      at: null,
      move(moment) {
        this.at = moment;
        page.redraw();
      },
    };
  }

  render(status, plan, width) {
    const page = this.#page;
    const range = Object.entries(rangeOf(page.clock.now, status, plan));
    const query = Object.fromEntries(range.map(([name, moment]) => [name, new Date(moment).toISOString()]));
    const signsOfNewPrices = [status.price, plan.provisional, plan.slots.at(-1)?.price, page.state.health];
    const prices = this.#prices.get("prices", [query, signsOfNewPrices], () => page.api.call("off_peak.prices", query));
    return card(
      "Plan",
      plan.provisional && tag("Provisional", "warn"),
      h("p.summary", without(plan.message, status.warnings)),
      loaded(prices, (slots) => this.#outlook(outlookOf(page.clock.now, status, plan, slots), width)),
    );
  }

  #outlook(outlook, width) {
    const { prices, runs, battery } = outlook;
    return [
      h("div.plot", planChart(this.#page, outlook, width, this.#description(outlook), this.#pointing)),
      h(
        "div.caption",
        this.#readout(outlook) ??
          legend([
            ["price", "Price per kWh"],
            prices.some((slot) => slot.estimated) && ["estimated", "Estimated"],
            runs.length > 0 && ["bought", "Charging"],
            battery.length > 0 && ["level", "Battery"],
          ]),
      ),
      this.#tables.render("Show as tables", () => [runs.length > 0 && this.#runTable(runs), this.#priceTable(prices)]),
    ];
  }

  #description({ prices, runs, battery, end }) {
    const { clock, money } = this.#page;
    const [low, high] = [Math.min, Math.max].map((pick) => money.price(pick(...prices.map((slot) => slot.price))));
    const estimated = prices.find((slot) => slot.estimated);
    const sentences = [
      `Until ${clock.when(end)} a kWh costs ${low === high ? low : `between ${low} and ${high}`}.`,
      estimated && `Prices are estimated from ${clock.when(estimated.start)}.`,
      runs.length
        ? `Charging: ${runs.map((run) => clock.span(run.start, run.end)).join(", ")}.`
        : "No charging is planned.",
      runs.length &&
        battery.length &&
        `The battery goes from ${percent(battery[0][1])} to ${percent(battery.at(-1)[1])}.`,
    ];
    return sentences.filter(Boolean).join(" ");
  }

  #readout({ prices, planned, battery }) {
    const { clock, money } = this.#page;
    const { at } = this.#pointing;
    const [price, run, charge] = [slotAt(prices, at), slotAt(planned, at), levelAt(battery, at)];
    if (!price) return null;
    const parts = [
      `${money.price(price.price)}${price.estimated ? " estimated" : ""}`,
      run && kw(run.kw),
      charge !== null && percent(charge),
    ];
    return h(
      "p.readout",
      h("strong", `${clock.weekday(at)} ${clock.time(at)}`),
      parts.filter(Boolean).map((part) => ` · ${part}`),
    );
  }

  #runTable(runs) {
    const { clock, money } = this.#page;
    const hasLevels = runs[0].battery_percent !== null;
    const line = (run) => [
      clock.span(run.start, run.end),
      kwh(run.kwh),
      money.amount(run.cost),
      ...(hasLevels ? [percent(run.battery_percent)] : []),
    ];
    return table(
      "Planned charging",
      ["Time", "Energy", "Cost", ...(hasLevels ? ["Battery after"] : [])],
      runs.map(line),
    );
  }

  #priceTable(prices) {
    const { clock, money } = this.#page;
    const line = (slot) => [
      clock.span(slot.start, slot.end),
      money.price(slot.price),
      [slot.off_peak && "off-peak", slot.estimated && "estimated"].filter(Boolean).join(", "),
    ];
    return table("Prices", ["Time", "Per kWh", "Note"], prices.map(line));
  }
}
