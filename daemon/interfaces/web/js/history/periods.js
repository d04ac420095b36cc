import { addDays } from "../lib/clock.js";

const firstOfMonth = (date) => `${date.slice(0, 8)}01`;
const newYear = (date, yearsAgo = 0) => `${date.slice(0, 4) - yearsAgo}-01-01`;

/** From today's date at home to the first date and the one after the last. */
export const PERIODS = {
  "Last 30 days": (today) => [addDays(today, -29), addDays(today, 1)],
  "This month": (today) => [firstOfMonth(today), addDays(today, 1)],
  "Last month": (today) => [firstOfMonth(addDays(firstOfMonth(today), -1)), firstOfMonth(today)],
  "This year": (today) => [newYear(today), addDays(today, 1)],
  "Last year": (today) => [newYear(today, 1), newYear(today)],
  "All time": (today) => ["1971-01-01", addDays(today, 1)],
};
