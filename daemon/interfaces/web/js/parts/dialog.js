import { h, patch } from "../lib/dom.js";
import { notice } from "./blocks.js";

/** A form on top of the page, which live updates leave alone. It stays open, with the reason, if `submit` throws. */
export function openDialog({ title, fields, verb, submit }) {
  const problem = h("div", { role: "alert" });
  const confirm = h("button.button.primary", verb);
  const cancel = h("button.button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const heading = h("h2", { id: "dialog-title" }, title);
  const form = h(
    "form",
    { onchange: showWhatCounts, onsubmit },
    heading,
    fields,
    problem,
    h("div.buttons", cancel, confirm),
  );
  const dialog = h("dialog", { "aria-labelledby": heading.id }, form);

  function showWhatCounts() {
    for (const group of form.querySelectorAll(".only-if")) {
      group.hidden = group.disabled = form.elements[group.dataset.name].value !== group.dataset.value;
    }
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (confirm.hasAttribute("data-busy")) return;
    confirm.toggleAttribute("data-busy", true);
    patch(problem);
    try {
      await submit(new FormData(form));
      dialog.close();
    } catch (error) {
      patch(problem, notice("bad", h("p", error.message)));
      confirm.toggleAttribute("data-busy", false);
    }
  }

  showWhatCounts();
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}
