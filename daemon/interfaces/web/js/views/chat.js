import { h } from "../lib/dom.js";
import { approvals } from "../parts/approvals.js";
import { icon } from "../parts/icons.js";

const LONGEST_MESSAGE = 2000;
const MOST_KEPT = 200;
const SUGGESTIONS = ["What is the plan?", "I need 80% by 7am", "Is it off-peak?", "How much did I save this month?"];

export class ChatView {
  name = "chat";
  title = "Chat";
  showsApprovals = true;
  #page;
  #conversationId = `web-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
  #turns = [];
  #sent = 0;
  #shown;

  constructor(page) {
    this.#page = page;
  }

  render() {
    const onsubmit = (event) => {
      event.preventDefault();
      const input = event.target.elements.message;
      if (input.value.trim()) this.#send(input.value.trim());
      input.value = "";
    };
    const input = {
      name: "message",
      "aria-label": "Message",
      placeholder: "Ask or tell nightwatt",
      maxlength: LONGEST_MESSAGE,
    };
    return h(
      "div.view.chat",
      { "data-key": this.name },
      h("h1", this.title),
      !this.#turns.length && this.#opening(),
      h("div.turns", { role: "log", "aria-label": "Conversation" }, this.#turns.map(turnOf)),
      approvals(this.#page),
      h(
        "form.composer",
        { onsubmit },
        h("input", { ...input, autocomplete: "off", enterkeyhint: "send" }),
        h("button.button.primary", { "aria-label": "Send" }, icon("send")),
      ),
    );
  }

  /** Follow the conversation when it grows, and otherwise leave the reader where they are. */
  afterDraw() {
    const last = this.#turns.at(-1);
    const shown = [this.#page.revision, this.#page.state.approvals.length, this.#sent, last?.reply.length].join();
    if (shown !== this.#shown) scrollTo(0, document.documentElement.scrollHeight);
    this.#shown = shown;
  }

  #opening() {
    const suggestion = (text) => h("button.button", { onclick: () => this.#send(text) }, text);
    return h(
      "div.opening",
      h("p.note", "Say what you need, in your own words."),
      h("div.buttons", SUGGESTIONS.map(suggestion)),
    );
  }

  // Messages do not queue: "stop" must not wait behind a slow model.
  async #send(text) {
    const page = this.#page;
    const turn = { key: ++this.#sent, text, reply: "", isWaiting: true, failure: null };
    this.#turns = [...this.#turns, turn].slice(-MOST_KEPT);
    page.redraw();
    const hear = (piece) => {
      turn.reply += piece;
      page.redraw();
    };
    await page.api.chat(text, this.#conversationId, hear).catch((error) => (turn.failure = error.message));
    turn.isWaiting = false;
    page.refresh();
  }
}

function turnOf({ key, text, reply, isWaiting, failure }) {
  return h(
    "div.turn",
    { "data-key": key, "aria-busy": String(isWaiting) },
    h("p.bubble.mine", h("span.unseen", "You: "), text),
    (isWaiting || reply !== "") && h("p.bubble.reply", h("span.unseen", "nightwatt: "), reply),
    failure && h("p.bubble.failure", failure),
  );
}
