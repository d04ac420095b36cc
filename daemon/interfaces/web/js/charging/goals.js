// The goals that concern one charger, and the form for one.

import { describeDays, parseDays } from "../lib/days.js";
import { h } from "../lib/dom.js";
import { level } from "../lib/words.js";
import { card, row } from "../parts/blocks.js";
import { openDialog } from "../parts/dialog.js";
import {
  choice,
  daysField,
  field,
  named,
  numberField,
  onlyIf,
  PERCENT,
  readDays,
  readNumber,
  select,
} from "../parts/fields.js";
import { icon } from "../parts/icons.js";

const USUAL = { percent: 80, energy_kwh: 20, time: "07:00", days: "mon-fri" };

export const isSuspended = (goal) => goal.message.endsWith(", suspended.");

export function goalsAt({ goals, chargers }, status) {
  const seated = new Set(chargers.map(({ car }) => car));
  // A car that is away has no charger of its own to show its goals.
  const isHere = (goal) =>
    goal.car ? goal.car === status.car || !seated.has(goal.car) : goal.charger === status.charger;
  return goals.filter(isHere);
}

export function goalsCard(page, status) {
  const rows = goalsAt(page.state, status).map((goal) => goalRow(page, status, goal));
  return card(
    "Goals",
    h("button.button.small", { onclick: () => openGoalForm(page, status, null) }, icon("add"), "Add goal"),
    rows.length
      ? h("ul.rows", rows)
      : h("p.empty", "No goal is set. Say how full and by when, and nightwatt finds the cheapest hours."),
  );
}

function goalRow(page, status, goal) {
  const { clock } = page;
  const title = `${level(goal)} by ${goal.repeat ? clock.time(goal.by) : clock.when(goal.by)}`;
  const notes = [
    goal.car !== status.car && goal.car,
    goal.repeat ? `${describeDays(goal.repeat)}, next ${clock.when(goal.by)}` : "Once",
    isSuspended(goal) && "suspended",
  ];
  const button = (label, attributes) =>
    h("button.button.quiet", { ...attributes, "aria-label": `${label} ${title}` }, label);
  return row(
    goal.id,
    title,
    [notes.filter(Boolean).join(" · ")],
    [
      button("Edit", { onclick: () => openGoalForm(page, status, goal) }),
      goal.repeat && button("Skip", page.calling("car_charger.skip_goal", { id: goal.id })),
      button("Clear", page.calling("car_charger.clear_goal", { id: goal.id })),
    ],
  );
}

/** The fields for a level. Percent needs a car, whose battery's size is known. */
export function levelFields(hasCar, goal) {
  const energy = {
    name: "energy_kwh",
    value: goal?.energy_kwh ?? USUAL.energy_kwh,
    min: 0.1,
    max: 500,
    inputmode: "decimal",
  };
  const energyField = numberField("Energy to add (kWh)", { ...energy, required: true });
  if (!hasCar) return energyField;
  const battery = { ...PERCENT, name: "percent", value: goal?.percent ?? USUAL.percent, required: true };
  return [
    choice(
      "Measure",
      "unit",
      [
        ["percent", "Percent"],
        ["kwh", "kWh"],
      ],
      goal?.energy_kwh ? "kwh" : "percent",
    ),
    onlyIf("unit", "percent", numberField("Battery level (%)", battery)),
    onlyIf("unit", "kwh", energyField),
  ];
}

export function readLevel(data) {
  const name = data.has("percent") ? "percent" : "energy_kwh";
  return { [name]: readNumber(data, name) };
}

function openGoalForm(page, status, goal) {
  const cars = page.state.cars.map(({ car }) => car);
  const car = goal ? goal.car : status.car;
  const owners = [...(car === null ? [["", `The car on ${status.charger}`]] : []), ...named(cars)];
  openDialog({
    title: goal ? "Edit goal" : "Add goal",
    verb: "Set goal",
    fields: [
      owners.length > 1 && select("Car", { name: "car" }, owners, car ?? ""),
      levelFields(cars.length > 0, goal),
      timeFields(page, goal),
    ],
    submit: (data) => {
      const time = data.get("time");
      // Without an offset, the daemon reads a time in the home's zone.
      const due = data.has("date") ? { by: `${data.get("date")}T${time}` } : { by: time, repeat: readDays(data) };
      const owner = { charger: status.charger, car: (data.get("car") ?? car) || null };
      return page.call("car_charger.set_goal", { ...readLevel(data), ...due, ...owner, replaces: goal?.id });
    },
  });
}

function timeFields({ clock, state }, goal) {
  const time = goal ? clock.time(goal.by) : USUAL.time;
  let isDateChosen = Boolean(goal && !goal.repeat);
  const date = isDateChosen ? clock.date(goal.by) : clock.nextDateOf(time);
  const follow = ({ target }) => {
    if (!isDateChosen && target.value) target.form.elements.date.value = clock.nextDateOf(target.value);
  };
  const dateInput = { type: "date", name: "date", value: date, min: clock.today, required: true };
  return [
    field(
      "Ready by",
      { type: "time", name: "time", value: time, required: true, oninput: follow },
      `The time at home (${state.timezone})`,
    ),
    choice(
      "How often",
      "often",
      [
        ["once", "Once"],
        ["weekly", "Every week"],
      ],
      goal?.repeat ? "weekly" : "once",
    ),
    onlyIf("often", "once", field("Date", { ...dateInput, oninput: () => (isDateChosen = true) })),
    onlyIf("often", "weekly", daysField(parseDays(goal?.repeat ?? USUAL.days))),
  ];
}
