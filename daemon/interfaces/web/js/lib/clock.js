// Times as they read at home. The browser's own zone plays no part.

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const NEAR_DAYS = { "-1": "yesterday", 0: "today", 1: "tomorrow" };

export const addDays = (date, days) => new Date(Date.parse(date) + days * DAY_MS).toISOString().slice(0, 10);

/** A moment is the daemon's ISO 8601 text, or milliseconds. A date is `YYYY-MM-DD`. */
export class HomeClock {
  #zone;
  #parts;

  set({ now, timezone }) {
    this.now = Date.parse(now);
    this.today = this.date(now);
    if (timezone !== this.#zone) [this.#zone, this.#parts] = [timezone, wallClock(timezone, now.slice(-6))];
  }

  date(moment) {
    return this.#local(moment).slice(0, 10);
  }

  time(moment) {
    return this.#local(moment).slice(11, 16);
  }

  weekday(moment) {
    return WEEKDAYS[new Date(this.date(moment)).getUTCDay()];
  }

  /** `Tue 12 Jan`, with the year unless it is this one. */
  day(moment) {
    const [year, month, day] = this.date(moment).split("-");
    return `${this.weekday(moment)} ${+day} ${MONTHS[month - 1]}${this.today.startsWith(year) ? "" : ` ${year}`}`;
  }

  /** `tomorrow 07:00` */
  when(moment) {
    const days = (Date.parse(this.date(moment)) - Date.parse(this.today)) / DAY_MS;
    return `${NEAR_DAYS[days] ?? this.day(moment)} ${this.time(moment)}`;
  }

  /** `at 02:00`, where the next such time is meant. */
  soon(moment) {
    return this.date(moment) === this.nextDateOf(this.time(moment)) ? `at ${this.time(moment)}` : this.when(moment);
  }

  /** `Tue 21:00–23:30` */
  span(start, end) {
    const endDay = this.date(start) === this.date(end) ? "" : `${this.weekday(end)} `;
    return `${this.weekday(start)} ${this.time(start)}–${endDay}${this.time(end)}`;
  }

  /** The date on which it is next `HH:MM`. */
  nextDateOf(time) {
    return addDays(this.today, time > this.time(this.now) ? 0 : 1);
  }

  #local(moment) {
    if (typeof moment === "string") return moment; // the daemon writes times in the home's zone
    const part = Object.fromEntries(this.#parts.formatToParts(moment).map(({ type, value }) => [type, value]));
    return `${part.year}-${part.month}-${part.day}T${part.hour}:${part.minute}`;
  }
}

function wallClock(zone, offset) {
  const two = "2-digit";
  const options = { year: "numeric", month: two, day: two, hour: two, minute: two, hourCycle: "h23" };
  try {
    return new Intl.DateTimeFormat("en", { ...options, timeZone: zone });
  } catch {
    return new Intl.DateTimeFormat("en", { ...options, timeZone: offset }); // a zone that is newer than the browser
  }
}
