// The coming hours of one charger as numbers, for the chart and for its tables. Times are in milliseconds.

import { DAY_MS, HOUR_MS } from "../lib/clock.js";

const FURTHEST_MS = 10 * DAY_MS;

const timed = (slot) => ({ ...slot, start: Date.parse(slot.start), end: Date.parse(slot.end) });

/** From now to past the plan and the goal, and a day at least. It moves by the hour. */
export function rangeOf(now, status, plan) {
  const start = Math.floor(now / HOUR_MS) * HOUR_MS;
  const marks = [plan.slots.at(-1)?.end, status.goal?.by].filter(Boolean);
  const last = Math.max(start + DAY_MS, ...marks.map((mark) => Date.parse(mark) + 2 * HOUR_MS));
  return { start, end: Math.min(start + FURTHEST_MS, Math.ceil(last / HOUR_MS) * HOUR_MS) };
}

export function outlookOf(now, status, plan, prices) {
  const { start, end } = rangeOf(now, status, plan);
  const within = (slots) => slots.map(timed).filter((slot) => slot.end > start && slot.start < end);
  const clipped = (slot) => ({ ...slot, start: Math.max(start, slot.start), end: Math.min(end, slot.end) });
  const planned = within(plan.slots);
  const isSame = (a, b) => a.price === b.price && a.estimated === b.estimated && a.off_peak === b.off_peak;
  const goal = status.goal && { ...status.goal, by: Date.parse(status.goal.by) };
  return {
    now,
    start,
    end,
    planned,
    prices: joined(within(prices).map(clipped), isSame),
    runs: joined(planned, () => true).map((run) => clipped({ ...run, ...totalsOf(planned, run) })),
    battery: status.battery_percent === null ? [] : levels(now, end, status.battery_percent, planned),
    goal: goal && goal.by <= end ? goal : null,
  };
}

export const slotAt = (slots, moment) => slots.find((slot) => slot.start <= moment && moment < slot.end);

export function levelAt(battery, moment) {
  const next = battery.findIndex(([at]) => at > moment);
  if (next < 1) return battery.at(next)?.[1] ?? null;
  const [[before, from], [after, to]] = battery.slice(next - 1, next + 1);
  return from + ((to - from) * (moment - before)) / (after - before);
}

function joined(slots, belongTogether) {
  const whole = [];
  for (const slot of slots) {
    const last = whole.at(-1);
    if (last?.end === slot.start && belongTogether(last, slot))
      whole[whole.length - 1] = { ...slot, start: last.start };
    else whole.push(slot);
  }
  return whole;
}

function totalsOf(planned, run) {
  const totals = { kwh: 0, cost: 0 };
  for (const slot of planned.filter(({ start }) => start >= run.start && start < run.end)) {
    const kwh = (slot.kw * (slot.end - slot.start)) / HOUR_MS;
    totals.kwh += kwh;
    totals.cost += kwh * slot.price;
  }
  return totals;
}

/** `[moment, percent]`, level between the runs. */
function levels(now, end, present, planned) {
  const points = [[now, present]];
  for (const slot of planned.filter(({ battery_percent }) => battery_percent !== null)) {
    points.push([slot.start, points.at(-1)[1]], [Math.min(end, slot.end), slot.battery_percent]);
  }
  return [...points, [end, points.at(-1)[1]]];
}
