// The car on a charger, its battery and its limits.

import { h } from "../lib/dom.js";
import { percent } from "../lib/words.js";
import { card, row } from "../parts/blocks.js";
import { openDialog } from "../parts/dialog.js";
import { checkbox, named, numberField, PERCENT, readNumber, select } from "../parts/fields.js";

const GUEST = "guest";

export function limitsCard(page, status) {
  const { car, battery_percent: battery, battery_estimated: isEstimated } = status;
  const line = (title, notes, label, open) =>
    row(
      title,
      title,
      notes,
      h(
        "button.button.quiet",
        { "aria-label": `${label} ${title.toLowerCase()}`, onclick: () => open(page, status) },
        label,
      ),
    );
  const level = battery === null ? "Unknown" : `${percent(battery)}${isEstimated ? ", estimated" : ""}`;
  return card(
    "Car and limits",
    null,
    h(
      "ul.rows",
      page.state.cars.length > 0 && line("Car", [car ?? "A guest, or not known"], "Change", openCarForm),
      car !== null && line("Battery level", [level], "Set", openBatteryForm),
      line("Limits", describeLimits(status.limits, page.money), "Edit", openLimitsForm),
    ),
  );
}

function describeLimits(limits, money) {
  const sentences = [
    limits.min_percent !== null && `Charge at once below ${percent(limits.min_percent)}`,
    limits.fill_percent !== null && `Fill to ${percent(limits.fill_percent)} when it is cheap`,
    limits.fill_below_price !== null && `Cheap is ${money.price(limits.fill_below_price)} or less`,
    limits.max_price !== null && `Never pay more than ${money.price(limits.max_price)}`,
    limits.off_peak_only && "Off-peak only",
  ];
  return sentences.some(Boolean) ? sentences : ["None"];
}

function openCarForm(page, { charger, car }) {
  const options = [...named(page.state.cars.map((each) => each.car)), [GUEST, "A guest"]];
  openDialog({
    title: `Which car is on ${charger}?`,
    verb: "Save",
    fields: select("Car", { name: "car" }, options, car ?? GUEST),
    submit: (data) => page.call("car_charger.set_car", { charger, car: data.get("car") }),
  });
}

function openBatteryForm(page, { charger, car, battery_percent: battery }) {
  const input = { ...PERCENT, name: "percent", value: battery === null ? "" : Math.round(battery), required: true };
  openDialog({
    title: `Battery of ${car}`,
    verb: "Save",
    fields: numberField("Level now (%)", input, "As the car shows it"),
    submit: (data) => page.call("car_charger.set_battery", { charger, car, percent: readNumber(data, "percent") }),
  });
}

function openLimitsForm(page, { charger, car, limits }) {
  const unit = `${page.money.currency} per kWh`;
  const limit = (name, label, hint, range) => numberField(label, { ...range, name, value: limits[name] }, hint);
  openDialog({
    title: `Limits for ${car ?? charger}`,
    verb: "Save",
    fields: [
      h("p.note", "Leave a field empty for no limit."),
      car !== null && [
        limit("min_percent", "Reserve (%)", "Below this, charge at once", PERCENT),
        limit("fill_percent", "Fill level (%)", "Fill to this when it is cheap", PERCENT),
      ],
      limit("fill_below_price", `Cheap price (${unit})`, "What counts as cheap; learned if empty"),
      limit("max_price", `Price limit (${unit})`, "Never pay more, even if a goal is missed"),
      checkbox("Charge off-peak only", "off_peak_only", limits.off_peak_only),
    ],
    submit: async (data) => {
      const numbers = [...data.keys()].map((name) => [name, readNumber(data, name)]);
      const given = { ...Object.fromEntries(numbers), off_peak_only: data.has("off_peak_only") };
      // A limit that is sent again would outlast a temporary one, and outrank the configuration for good.
      const changed = Object.entries(given).filter(([name, value]) => value !== limits[name]);
      if (changed.length) await page.call("car_charger.set_limits", { charger, car, ...Object.fromEntries(changed) });
    },
  });
}
