import { h } from "../lib/dom.js";
import { Remote } from "../lib/remote.js";
import { loaded, row, tag } from "../parts/blocks.js";
import { openDialog } from "../parts/dialog.js";
import { icon } from "../parts/icons.js";
import { openRoutineForm } from "../routines/form.js";

const SOURCES = { config: "From the configuration", plugin: "From a plugin", model: "Written by the model" };
const NONE = "No routines yet. A routine does something for you at a set time, or when something happens.";

export class RoutinesView {
  name = "routines";
  title = "Routines";
  #page;
  #listing;

  constructor(page) {
    this.#page = page;
    this.#listing = new Remote(page);
  }

  render() {
    const page = this.#page;
    const listing = this.#listing.get("routines", page.state.approvals.length, () => page.api.call("routines.list"));
    const add = h("button.button.small", { onclick: () => openRoutineForm(page) }, icon("add"), "Add routine");
    const list = ({ routines }) =>
      routines.length
        ? h(
            "ul.rows",
            routines.map((each) => this.#row(each)),
          )
        : h("p.empty", NONE);
    return h(
      "div.view.narrow",
      { "data-key": this.name },
      h("div.heading", h("h1", this.title), add),
      h("div.card.routines", loaded(listing, list)),
    );
  }

  #row({ name, description, paused, source, deletable, next_run: next, last_run: last, last_outcome: outcome }) {
    const page = this.#page;
    const button = (label, attributes) =>
      h("button.button.quiet", { ...attributes, "aria-label": `${label} ${name}` }, label);
    const toggling = page.calling(paused ? "routines.resume" : "routines.pause", { name });
    const [, trigger, steps] = description.match(/^(.*?): (.*)$/s);
    return row(
      name,
      [name, paused && tag("Paused", "warn"), source in SOURCES && tag(SOURCES[source])],
      [
        `${trigger}${next ? `, next ${page.clock.when(next)}` : ""}`,
        h("samp", steps),
        last && `Last: ${page.clock.when(last)}. ${outcome ?? ""}`,
      ],
      [
        button("Run", page.calling("routines.run", { name })),
        button(paused ? "Resume" : "Pause", { ...toggling, "data-key": "toggle" }),
        deletable && button("Delete", { onclick: () => this.#confirmDeleting(name) }),
      ],
    );
  }

  #confirmDeleting(name) {
    openDialog({
      title: `Delete ${name}?`,
      verb: "Delete",
      fields: h("p.note", "This cannot be undone. A paused routine can be resumed."),
      submit: () => this.#page.call("routines.delete", { name }),
    });
  }
}
