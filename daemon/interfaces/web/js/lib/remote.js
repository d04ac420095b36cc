/** An answer of the daemon that a view needs besides the state. It is fetched when asked for and out of date. */
export class Remote {
  #page;
  #subject;
  #version;
  #isLoading = false;
  #answer = {};

  constructor(page) {
    this.#page = page;
  }

  /** Gives `{ value, error }`. Another `subject` drops the answer; another `version` shows it until the next is here. */
  get(subject, version, load) {
    const { revision, state } = this.#page;
    const minute = state.now.slice(0, 16);
    const wanted = JSON.stringify([subject, version, revision, minute]);
    if (subject !== this.#subject) [this.#subject, this.#answer] = [subject, {}];
    if (wanted !== this.#version && !this.#isLoading) this.#load(wanted, load);
    return this.#answer;
  }

  async #load(version, load) {
    const subject = this.#subject;
    [this.#version, this.#isLoading] = [version, true];
    const answer = await load().then(
      (value) => ({ value }),
      (error) => ({ value: this.#answer.value, error }),
    );
    if (subject === this.#subject) this.#answer = answer;
    else this.#version = null;
    this.#isLoading = false;
    this.#page.redraw();
  }
}
