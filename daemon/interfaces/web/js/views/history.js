import { costChart } from "../history/chart.js";
import { FIRST_PLACE, loadPage, placeAfter } from "../history/pages.js";
import { PERIODS } from "../history/periods.js";
import { h } from "../lib/dom.js";
import { Remote } from "../lib/remote.js";
import { count, kwh, percent } from "../lib/words.js";
import { card, facts, loaded, table } from "../parts/blocks.js";
import { named, select } from "../parts/fields.js";
import { icon } from "../parts/icons.js";
import { legend, PlotWidth } from "../parts/plot.js";

const KEEP_DOWNLOAD_MS = 60_000;
const TOO_MANY = "Those are too many charges for one file. Choose a shorter period, or one charger.";

export class HistoryView {
  name = "history";
  title = "History";
  #page;
  #history;
  #width = new PlotWidth();
  #filter = { period: Object.keys(PERIODS)[0], charger: "", car: "" };
  #places = [FIRST_PLACE];

  constructor(page) {
    this.#page = page;
    this.#history = new Remote(page);
  }

  render() {
    const page = this.#page;
    const [query, place] = [this.#query(), this.#places.at(-1)];
    const load = async () => ({ ...(await loadPage(page.api, query, place)), place });
    const exporting = page.doing("export", () => this.#export());
    return h(
      "div.view.narrow",
      { "data-key": this.name },
      h("div.heading", h("h1", this.title), h("button.button.small", exporting, icon("download"), "Export CSV")),
      this.#filters(),
      loaded(this.#history.get(JSON.stringify(query), place, load), (history) =>
        history.charges.length
          ? [this.#totals(history), this.#charges(history)]
          : h("p.empty", "There were no charges in that time."),
      ),
    );
  }

  afterDraw() {
    this.#width.measure(this.#page);
  }

  #query() {
    const { period, charger, car } = this.#filter;
    const [start, end] = PERIODS[period](this.#page.clock.today).map((date) => `${date}T00:00`);
    return { start, end, ...(charger && { charger }), ...(car && { car }) };
  }

  #filters() {
    const { chargers, cars } = this.#page.state;
    const onchange = ({ target }) => {
      this.#filter[target.name] = target.value;
      this.#turnTo([FIRST_PLACE]);
    };
    const among = (label, name, all) =>
      all.length > 1 &&
      select(label, { name }, [["", "All"], ...named(all.map((each) => each[name]))], this.#filter[name]);
    const periods = select("Period", { name: "period" }, named(Object.keys(PERIODS)), this.#filter.period);
    return h("div.filters", { onchange }, periods, among("Charger", "charger", chargers), among("Car", "car", cars));
  }

  #totals(history) {
    const { money } = this.#page;
    const { saving, cost, at_once_cost: atOnce, energy_kwh: energy, solar_kwh: solar } = history;
    const isLoss = saving < -0.005;
    const share =
      atOnce > 0 ? `${percent((100 * Math.abs(saving)) / atOnce)} ${isLoss ? "more" : "less"} than` : "against";
    return facts(isLoss ? "totals" : "totals.saved", [
      [isLoss ? "Paid extra" : "Saved", money.amount(Math.abs(saving)), `${share} charging at once`],
      ["Cost", money.amount(cost), `${money.amount(atOnce)} if charged at once`],
      ["Energy", kwh(energy), `${count(history.count, "charge")}${solar > 0 ? `, ${kwh(solar)} solar` : ""}`],
      energy > 0 && ["Average price", money.price(cost / energy), "per kWh"],
    ]);
  }

  #charges({ charges, place, count: total }) {
    const { clock, money, state } = this.#page;
    const line = (charge) => {
      const notes = [
        clock.time(charge.plug_in),
        state.chargers.length > 1 && charge.charger,
        charge.car,
        !charge.plug_out && "still here",
      ];
      return [
        [clock.day(charge.plug_in), h("small", notes.filter(Boolean).join(" · "))],
        kwh(charge.energy_kwh),
        money.amount(charge.cost),
        money.amount(charge.at_once_cost - charge.cost),
      ];
    };
    const last = place.before + charges.length;
    const earlier = this.#places.filter(({ before }) => before < place.before);
    const turning = (label, places) =>
      h(
        "button.button.small",
        { "aria-disabled": String(!places), onclick: () => places && this.#turnTo(places) },
        label,
      );
    return card(
      "Charges",
      total > charges.length &&
        h(
          "div.buttons",
          turning("Newer", earlier.length > 0 && earlier),
          turning("Older", last < total && [...earlier, place, placeAfter(place, charges)]),
        ),
      h("div.plot", costChart(this.#page, charges, this.#width.pixels)),
      h(
        "div.caption",
        legend([
          ["bought", "Cost"],
          ["at-once", "If charged at once"],
        ]),
      ),
      table(
        `${total > charges.length ? `${place.before + 1} to ${last} of ` : ""}${count(total, "charge")}`,
        ["Plugged in", "Energy", "Cost", "Saved"],
        charges.map(line),
      ),
    );
  }

  #turnTo(places) {
    this.#places = places;
    this.#page.redraw();
  }

  // A plain link could not carry the token.
  async #export() {
    const file = await this.#page.api.historyCsv(this.#query()).catch((error) => {
      throw error.code === "too_large" ? new Error(TOO_MANY) : error;
    });
    const href = URL.createObjectURL(file);
    h("a", { href, download: "nightwatt-charges.csv" }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
  }
}
