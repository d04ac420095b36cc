import { svg } from "../lib/dom.js";
import { grid, marginFor, scale, ticksFor } from "../parts/plot.js";

const HEIGHT = 180;
const WIDEST_BAR = 28;

/** Each charge's cost, in front of what charging at once would have cost. `charges` are newest first. */
export function costChart({ clock, money }, charges, width) {
  const ticks = ticksFor(charges.flatMap((charge) => [charge.cost, charge.at_once_cost]));
  const left = marginFor(ticks.map(money.amount));
  const x = scale(charges.length - 0.5, -0.5, left, width);
  const y = scale(ticks[0], ticks.at(-1), HEIGHT - 24, 10);
  const breadth = Math.min(WIDEST_BAR, 0.7 * (x(0) - x(1)));
  const bar = (selector, index, amount, share) => {
    const size = { width: breadth * share, height: Math.abs(y(amount) - y(0)), rx: 2 };
    return svg(selector, { x: x(index) - size.width / 2, y: y(Math.max(0, amount)), ...size });
  };
  const description = "The cost of each charge against charging at once. The table below has the figures.";
  return svg(
    "svg.chart",
    { width, height: HEIGHT, role: "img", "aria-label": description },
    grid(ticks, money.amount, y, left, width),
    charges.map(({ cost, at_once_cost: atOnce }, index) => [
      bar("rect.at-once", index, atOnce, 1),
      bar("rect.bought", index, cost, cost > atOnce ? 0.5 : 1),
    ]),
    svg("text", { x: left, y: HEIGHT - 6 }, clock.day(charges.at(-1).plug_in)),
    charges.length > 1 && svg("text.end", { x: width, y: HEIGHT - 6 }, clock.day(charges[0].plug_in)),
  );
}
