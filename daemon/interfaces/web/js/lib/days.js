// Days of the week, as the daemon writes them: `mon-fri` or `sat,sun`.

import { capital } from "./words.js";

export const DAYS = {
  mon: "Monday",
  tue: "Tuesday",
  wed: "Wednesday",
  thu: "Thursday",
  fri: "Friday",
  sat: "Saturday",
  sun: "Sunday",
};
const NAMED = { "mon-sun": "Every day", "mon-fri": "Weekdays", "sat,sun": "Weekends" };

export function parseDays(text) {
  const keys = Object.keys(DAYS);
  return text.split(",").flatMap((part) => {
    const [first, last = first] = part.split("-");
    return keys.slice(keys.indexOf(first), keys.indexOf(last) + 1);
  });
}

export const describeDays = (text) => NAMED[text] ?? parseDays(text).map(capital).join(", ");
