// The price curve, with the plan and the battery's level on it.

import { HOUR_MS } from "../lib/clock.js";
import { svg } from "../lib/dom.js";
import { level, percent } from "../lib/words.js";
import { grid, marginFor, scale, ticksFor } from "../parts/plot.js";

const TOP = 26;
const BELOW = 24;
const TICK_ROOM = 44;
const TICK_HOURS = [2, 3, 6, 12, 24];

/** `pointing` is `{ at, move(moment or null) }`. */
export function planChart({ clock, money }, outlook, width, description, pointing) {
  const { start, end, prices, runs, battery, goal } = outlook;
  const height = width < 480 ? 220 : 300;
  const ticks = ticksFor(prices.map((slot) => slot.price));
  const frame = {
    left: marginFor(ticks.map(money.price)),
    right: width - (battery.length ? 42 : 18),
    bottom: height - BELOW,
  };
  const x = scale(start, end, frame.left, frame.right);
  const y = scale(ticks[0], ticks.at(-1), frame.bottom, TOP);
  const yLevel = scale(0, 100, frame.bottom, TOP);
  const point = (event) => {
    const offset = event.clientX - event.currentTarget.getBoundingClientRect().left;
    const moment = scale(frame.left, frame.right, start, end)(offset);
    pointing.move(moment >= start && moment < end ? moment : null);
  };
  const leave = ({ pointerType }) => pointerType === "mouse" && pointing.move(null);
  const band = (run) => ({
    x: x(run.start),
    width: Math.max(1, x(run.end) - x(run.start)),
    y: TOP,
    height: frame.bottom - TOP,
  });
  const upright = (selector, moment) => svg(selector, { x1: x(moment), x2: x(moment), y1: TOP - 4, y2: frame.bottom });
  const curve = (slots) => steps(slots, x, y);
  const area = (slots) =>
    slots.map((slot) => `M${x(slot.start)} ${y(0)}V${y(slot.price)}H${x(slot.end)}V${y(0)}Z`).join("");
  const [published, estimated] = [false, true].map((kind) => prices.filter((slot) => slot.estimated === kind));
  return svg(
    "svg.chart",
    {
      width,
      height,
      role: "img",
      "aria-label": description,
      onpointermove: point,
      onpointerdown: point,
      onpointerleave: leave,
    },
    svg(
      "defs",
      svg(
        "pattern",
        { id: "hatch", width: 6, height: 6, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
        svg("rect.hatch", { width: 2, height: 6 }),
      ),
      svg(
        "clipPath",
        { id: "runs" },
        runs.map((run) => svg("rect", band(run))),
      ),
    ),
    grid(ticks, money.price, y, frame.left, frame.right),
    timeAxis(clock, outlook, x, frame),
    svg("path.price-area", { d: area(published) }),
    svg("path.estimated-area", { d: area(estimated), fill: "url(#hatch)" }),
    runs.map((run) => svg("rect.run", band(run))),
    svg("path.bought", { d: area(prices), "clip-path": "url(#runs)" }),
    svg("path.price", { d: curve(published) }),
    svg("path.price.estimated", { d: curve(estimated) }),
    upright("line.mark", outlook.now),
    goal && [upright("line.mark.goal", goal.by), goalLabel(goal, x(goal.by), frame)],
    !(goal && x(goal.by) - x(outlook.now) < 90) && svg("text.middle.strong", { x: x(outlook.now), y: TOP - 10 }, "Now"),
    battery.length > 0 && [
      [0, 50, 100].map((tick) => svg("text.level", { x: frame.right + 6, y: yLevel(tick) + 4 }, percent(tick))),
      svg("polyline.level", { points: battery.map(([at, value]) => `${x(at)},${yLevel(value)}`).join(" ") }),
      goal?.percent > 0 && svg("circle.aim", { cx: x(goal.by), cy: yLevel(goal.percent), r: 4.5 }),
    ],
    pointing.at !== null && upright("line.pointer", pointing.at),
  );
}

function steps(slots, x, y) {
  const step = (slot, index) =>
    `${slots[index - 1]?.end === slot.start ? "L" : "M"}${x(slot.start)} ${y(slot.price)}H${x(slot.end)}`;
  return slots.map(step).join("");
}

function goalLabel(goal, x, { right }) {
  return svg("text.middle.strong", { x: Math.min(x, right - 30), y: TOP - 10 }, `Goal ${level(goal)}`);
}

/** Ticks stand on the home's whole hours, which in some zones are not UTC's. */
function timeAxis(clock, { start, end }, x, { bottom }) {
  const hourWidth = x(start + HOUR_MS) - x(start);
  const every = TICK_HOURS.find((hours) => hours * hourWidth >= TICK_ROOM) ?? TICK_HOURS.at(-1);
  const labels = [];
  let taken = -Infinity;
  for (let at = start + ((60 - clock.time(start).slice(3)) % 60) * 60_000; at <= end; at += HOUR_MS) {
    const time = clock.time(at);
    if (time.slice(0, 2) % every || x(at) - taken < TICK_ROOM * 0.8) continue;
    taken = x(at);
    const isMidnight = time === "00:00";
    labels.push(
      svg(
        isMidnight ? "text.middle.strong" : "text.middle",
        { x: taken, y: bottom + 17 },
        isMidnight ? clock.weekday(at) : time,
      ),
    );
  }
  return labels;
}
