// Keeps the state fresh, and notices when it is not.

const ANSWER_WITHIN_MS = 10_000;
const SILENCE_MS = 35_000; // the daemon speaks at least every 15 seconds
const RETRY_MS = 2000;

export class Live {
  #api;
  #listener;
  #attempt;
  #timer;

  /** `listener` has onState(state), onEvent(event) and onFailure(error). */
  constructor(api, listener) {
    this.#api = api;
    this.#listener = listener;
  }

  async start() {
    this.stop();
    const attempt = (this.#attempt = new AbortController());
    const expectWithin = (ms) => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => attempt.abort(), ms);
    };
    try {
      expectWithin(ANSWER_WITHIN_MS);
      this.#listener.onState(await this.#api.state(attempt.signal));
    } catch (error) {
      if (attempt === this.#attempt) this.#listener.onFailure(error);
      return this.#retry(attempt);
    }
    const hear = (name, data) => {
      expectWithin(SILENCE_MS);
      if (name === "state") this.#listener.onState(data);
      else this.#listener.onEvent(data);
    };
    // A stream that fails proves nothing: a proxy may hold it back. The next request for the state tells.
    await this.#api.follow(attempt.signal, hear).catch(() => {});
    this.#retry(attempt);
  }

  stop() {
    clearTimeout(this.#timer);
    this.#attempt?.abort();
    this.#attempt = null;
  }

  #retry(attempt) {
    if (attempt !== this.#attempt) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.start(), RETRY_MS);
  }
}
