// A routine of one trigger and one action.

import { levelFields, readLevel } from "../charging/goals.js";
import { DAYS } from "../lib/days.js";
import { openDialog } from "../parts/dialog.js";
import { daysField, field, named, onlyIf, readDays, select } from "../parts/fields.js";

const TRIGGERS = {
  time: "At a time of day",
  plugged_in: "A car is plugged in",
  charge_finished: "A charge has finished",
  off_peak_started: "Off-peak starts",
  negative_prices: "Prices turn negative",
};
const EVENTS_OF_A_CHARGER = ["plugged_in", "charge_finished"];

const doing = (name, parameters) => [{ call: `car_charger.${name}`, arguments: parameters }];
const telling = (name, charger) => [{ ...doing(name, { charger })[0], save: "answer" }, { tell: "$answer.message" }];

const ACTIONS = {
  plan: ["Tell me the plan", (charger) => telling("plan", charger)],
  status: ["Tell me the status", (charger) => telling("status", charger)],
  goal: ["Set a goal", (charger, data) => doing("set_goal", { charger, ...readLevel(data), by: data.get("by") })],
  off_peak: ["Start if it is off-peak", (charger) => doing("start", { charger, only_if_off_peak: true })],
  start: ["Start charging", (charger) => doing("start", { charger })],
  stop: ["Stop charging", (charger) => doing("stop", { charger })],
};

export function openRoutineForm(page) {
  const chargers = page.state.chargers.map(({ charger }) => charger);
  const timeField = (label, name, value) => field(label, { type: "time", name, value, required: true });
  openDialog({
    title: "Add routine",
    verb: "Add",
    fields: [
      field("Name", { name: "title", required: true, maxlength: 60, autocomplete: "off" }),
      select("When", { name: "trigger" }, Object.entries(TRIGGERS)),
      onlyIf("trigger", "time", timeField("Time at home", "at", "20:00"), daysField(Object.keys(DAYS))),
      select(
        "What",
        { name: "what" },
        Object.entries(ACTIONS).map(([key, [label]]) => [key, label]),
      ),
      onlyIf("what", "goal", levelFields(page.state.cars.length > 0), timeField("Ready by", "by", "07:00")),
      chargers.length > 1 && select("Charger", { name: "charger" }, named(chargers)),
    ],
    submit: (data) => {
      const steps = ACTIONS[data.get("what")][1](data.get("charger") ?? chargers[0], data);
      return page.call("routines.create", { name: data.get("title"), routine: { ...readTrigger(data), steps } });
    },
  });
}

function readTrigger(data) {
  const on = data.get("trigger");
  if (on === "time") return { at: data.get("at"), days: readDays(data) };
  return { on, charger: EVENTS_OF_A_CHARGER.includes(on) ? data.get("charger") : null };
}
