// What one charger is doing and why, with the controls for it.

import { h, svg } from "../lib/dom.js";
import { capital, kw, kwh, level, percent, without } from "../lib/words.js";
import { facts, notice } from "../parts/blocks.js";
import { icon } from "../parts/icons.js";
import { activityOf } from "./activity.js";
import { goalsAt, isSuspended } from "./goals.js";
import { levelAt, outlookOf } from "./outlook.js";

const MODES = {
  off: "Never charges by itself.",
  smart: "Charges in the cheapest hours.",
  solar: "Charges from the solar surplus.",
  now: "Always charges, at any price.",
};

export function nowCard(page, status, plan) {
  const { money, clock } = page;
  const { text, tone } = activityOf(status, clock);
  const power = status.reachable && status.power_kw !== null ? kw(status.power_kw) : "Unknown";
  return h(
    "section.now",
    { "aria-label": "Now", "data-tone": tone },
    h("h1", status.charger, status.car !== null && h("span", ` · ${status.car}`)),
    h("p.activity", { "aria-live": "polite" }, text),
    h("p.reason", status.reason),
    status.observing && notice("warn", h("p", "nightwatt is only observing. It plans, but commands nothing.")),
    h(
      "div.warnings",
      { "aria-live": "polite" },
      status.warnings.map((warning) => notice("warn", h("p", warning))),
    ),
    status.battery_percent !== null && battery(page, status, plan),
    facts("figures", [
      ["Power", power, !status.observing && status.current_a > 0 && `${+status.current_a.toFixed(1)} A on offer`],
      ["Price now", money.price(status.price), status.off_peak ? "off-peak" : "per kWh"],
      ["This stay", kwh(status.stay_kwh), money.amount(status.stay_cost)],
    ]),
    orders(page, status),
    modes(page, status),
  );
}

function battery({ clock }, status, plan) {
  const { battery_percent: now, battery_estimated: isEstimated, goal } = status;
  const outlook = outlookOf(clock.now, status, plan, []);
  const planned = levelAt(outlook.battery, outlook.goal?.by ?? outlook.end);
  const aim = goal?.percent ?? null;
  return h(
    "div.battery",
    h(
      "p",
      h("span", h("span.unseen", "Battery "), isEstimated && "about ", h("strong", percent(now))),
      goal
        ? h("span", `Goal ${level(goal)} by ${clock.when(goal.by)}`)
        : planned > now && h("span", `${percent(planned)} planned`),
    ),
    svg(
      "svg.gauge",
      { "aria-hidden": "true" },
      [
        ["track", 100],
        ["planned", planned],
        ["filled", now],
      ].map(([kind, width]) => svg(`rect.${kind}`, { y: 4, width: `${width}%`, height: 12, rx: 6 })),
      aim !== null && svg("line", { x1: `${aim}%`, x2: `${aim}%`, y1: 1, y2: 19 }),
    ),
  );
}

// Start and Stop are both always there, so that a live update cannot turn one into the other under a finger.
function orders(page, status) {
  const { charger, order, rule } = status;
  // The card shows the warnings itself.
  const brief = (outcome) => ({ ...outcome, message: without(outcome.message, outcome.warnings) });
  const ordering = (name) =>
    page.doing(`${name} ${charger}`, () => page.tell(page.api.call(`car_charger.${name}`, { charger }).then(brief)));
  const isOverruled = order !== null || rule === "yielded" || goalsAt(page.state, status).some(isSuspended);
  return h(
    "div.orders",
    h("button.button", ordering("start"), icon("charging"), "Start now"),
    h("button.button", ordering("stop"), icon("stop"), "Stop"),
    isOverruled && h("button.button.primary", ordering("resume"), icon("routines"), "Resume automatic charging"),
  );
}

// Buttons, because the arrow keys would apply each radio button on the way.
function modes(page, { charger, mode: current }) {
  const button = (mode) => {
    const attributes = { ...page.calling("car_charger.set_mode", { charger, mode }), title: MODES[mode] };
    return h("button", { ...attributes, "aria-pressed": String(mode === current) }, capital(mode));
  };
  return h(
    "div.modes",
    h("div.segments", { role: "group", "aria-label": "Mode" }, Object.keys(MODES).map(button)),
    h("p.note", MODES[current]),
  );
}
