// Several chargers at a glance.

import { h } from "../lib/dom.js";
import { linkTo } from "../lib/route.js";
import { count, kw, percent } from "../lib/words.js";
import { facts } from "../parts/blocks.js";
import { checkbox, field } from "../parts/fields.js";
import { icon } from "../parts/icons.js";
import { activityOf } from "./activity.js";

const needsAttention = (status) => status.warnings.length > 0 || status.reachable === false || status.fault !== null;

export function tiles(page, chargers, current) {
  const tile = (status) => {
    const { text, tone } = activityOf(status, page.clock);
    const { charger, car, battery_percent: battery } = status;
    const details = [
      car,
      battery !== null && percent(battery),
      status.charging && status.power_kw && kw(status.power_kw),
    ];
    return h(
      "a.tile",
      {
        "data-key": charger,
        "data-tone": tone,
        href: linkTo("charging", charger),
        "aria-current": status === current && "true",
      },
      h(
        "strong",
        h("span", charger),
        needsAttention(status) && h("span.flag", icon("warning"), h("span.unseen", "Needs attention")),
      ),
      h("span.state", text),
      h("small", details.filter(Boolean).join(" · ")),
    );
  };
  return h("nav.tiles", { "aria-label": "Chargers" }, chargers.map(tile));
}

export class Fleet {
  #page;
  #search = "";
  #onlyTroubled = false;

  constructor(page) {
    this.#page = page;
  }

  render() {
    const { chargers } = this.#page.state;
    const charging = chargers.filter((status) => status.reachable && status.charging);
    const shown = chargers.filter((status) => this.#matches(status));
    const oninput = ({ target }) => {
      if (target.name === "search") this.#search = target.value;
      else this.#onlyTroubled = target.checked;
      this.#page.redraw();
    };
    return [
      h("h1", count(chargers.length, "charger")),
      facts("totals", [
        ["Charging", charging.length],
        ["Power", kw(charging.reduce((sum, status) => sum + (status.power_kw ?? 0), 0))],
        ["Plugged in", chargers.filter((status) => status.plugged).length],
        ["Need attention", chargers.filter(needsAttention).length],
      ]),
      h(
        "div.filters",
        { oninput },
        field("Find a charger or car", { type: "search", name: "search", value: this.#search }),
        checkbox("Only those that need attention", "troubled", this.#onlyTroubled),
      ),
      shown.length ? tiles(this.#page, shown) : h("p.empty", "No charger matches."),
    ];
  }

  #matches(status) {
    const names = `${status.charger} ${status.car ?? ""}`.toLowerCase();
    return names.includes(this.#search.trim().toLowerCase()) && (!this.#onlyTroubled || needsAttention(status));
  }
}
