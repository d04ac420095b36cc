import { Api } from "./api.js";
import { HomeClock } from "./clock.js";
import { Live } from "./live.js";
import { forgetToken, storeToken } from "./token.js";
import { Money } from "./words.js";

/** What every view shares: the daemon's state, the connection to it, and the way to act on it. */
export class Page {
  /** One of signed-out, refused, connecting, live and unreachable. */
  connection = "signed-out";
  state = null;
  clock = new HomeClock();
  /** Rises whenever answers fetched earlier may be out of date. */
  revision = 0;
  #live;
  #draw;
  #toasts;
  #frame;
  #busy = new Set();

  constructor(draw, toasts) {
    this.#draw = draw;
    this.#toasts = toasts;
  }

  signIn(token) {
    this.#live?.stop();
    this.api = new Api(token);
    let isAccepted = false;
    this.#live = new Live(this.api, {
      onState: (state) => {
        if (!isAccepted) storeToken(token);
        isAccepted = true;
        this.#show(state);
      },
      onEvent: (event) => this.#toasts.news(event),
      onFailure: (error) => this.#connected(error.code === "unauthorized" ? "refused" : "unreachable"),
    });
    this.#connected("connecting");
    this.reconnect();
  }

  signOut() {
    forgetToken();
    location.replace(location.pathname); // this also drops the conversation and all that was fetched
  }

  reconnect() {
    this.#live?.start();
  }

  /** A browser allows six connections to a host, so hidden tabs must not hold one each. */
  rest() {
    this.#live?.stop();
    if (this.connection === "live") this.#connected("connecting");
  }

  redraw() {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      this.#draw();
    });
  }

  refresh() {
    this.revision += 1;
    this.redraw();
  }

  /** Call a function and tell the user its answer. A failure is thrown. */
  call(name, parameters) {
    return this.tell(this.api.call(name, parameters));
  }

  async tell(request) {
    try {
      const result = await request;
      const tone = result?.saved === false ? "bad" : result?.warnings?.length ? "warn" : "good";
      this.#toasts.answer(result?.message ?? "Done.", tone);
    } finally {
      this.refresh();
    }
  }

  /** The attributes of a button that runs `work`, once at a time, and shows its failure. */
  doing(key, work) {
    const onclick = async ({ detail: clicks }) => {
      // A double click's second half could hit the next approval or goal, once that has moved up.
      if (clicks > 1 || this.#busy.has(key)) return;
      this.#busy.add(key);
      this.redraw();
      await work().catch((error) => this.#toasts.answer(error.message, "bad"));
      this.#busy.delete(key);
      this.redraw();
    };
    return { type: "button", "data-key": key, "data-busy": this.#busy.has(key), onclick };
  }

  calling(name, parameters) {
    return this.doing(JSON.stringify([name, parameters]), () => this.call(name, parameters));
  }

  #show(state) {
    this.state = state;
    this.clock.set(state);
    if (this.money?.currency !== state.currency) this.money = new Money(state.currency);
    this.#connected("live");
  }

  #connected(connection) {
    if (connection === "refused") {
      this.#live.stop();
      [this.#live, this.state] = [null, null];
    }
    if (connection === "live" && this.connection !== "live") this.revision += 1;
    this.connection = connection;
    this.redraw();
  }
}
