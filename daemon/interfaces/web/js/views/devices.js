import { h } from "../lib/dom.js";
import { capital } from "../lib/words.js";
import { card, row, tag } from "../parts/blocks.js";

const DEVICES = { charger: "Chargers", car: "Cars", meter: "Meters" };
const SERVICES = { store: "Storage" };

function healthOf({ health, broker_connected: ok }) {
  const message = ok ? "It is connected." : "It cannot be reached, so devices on it get no commands.";
  const titled = (entry) => ({
    ...entry,
    title: entry.kind in DEVICES ? entry.name : (SERVICES[entry.name] ?? capital(entry.name)),
  });
  return [{ name: "MQTT broker", kind: "broker", ok, message }, ...health].map(titled);
}

export const problemsOf = (state) => healthOf(state).filter(({ ok }) => !ok);

export class DevicesView {
  name = "devices";
  title = "Devices";
  #page;

  constructor(page) {
    this.#page = page;
  }

  get problems() {
    return problemsOf(this.#page.state);
  }

  render() {
    const health = healthOf(this.#page.state).sort((a, b) => a.ok - b.ok);
    const line = ({ title, ok, message }) =>
      row(title, title, [message], ok ? tag("OK", "good") : tag("Problem", "bad"));
    const group = (title, entries) => entries.length > 0 && card(title, null, h("ul.rows", entries.map(line)));
    return h(
      "div.view.narrow",
      { "data-key": this.name },
      h("h1", this.title),
      this.problems.length > 0 &&
        h("p.note", "On the daemon's machine, ", h("code", "nightwatt check"), " says how to mend a problem."),
      Object.entries(DEVICES).map(([kind, title]) =>
        group(
          title,
          health.filter((entry) => entry.kind === kind),
        ),
      ),
      group(
        "Services",
        health.filter(({ kind }) => !(kind in DEVICES)),
      ),
      card(
        "This browser",
        h("button.button.small", { onclick: () => this.#page.signOut() }, "Sign out"),
        h(
          "p.note",
          `It keeps the access token until you sign out. Times are those at home (${this.#page.state.timezone}).`,
        ),
      ),
    );
  }
}
