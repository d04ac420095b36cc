// The daemon's HTTP routes. Addresses are relative, so a proxy may serve the page under any path.

const CALL_WITHIN_MS = 20_000;
const NO_ANSWER = "nightwatt did not answer.";
const SLOW_ANSWER = "nightwatt has not answered yet, and may still do what you asked.";

class ApiError extends Error {
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}

export class Api {
  #token;

  constructor(token) {
    // A header is bytes; text that is not would fail as if the connection were lost.
    this.#token = String.fromCharCode(...new TextEncoder().encode(token.replace(/[\0\r\n]/g, "")));
  }

  state(signal) {
    return this.#request("state", { signal }, (response) => response.json());
  }

  follow(signal, onEvent) {
    return this.#request("events", { signal }, (response) => readEvents(response, onEvent));
  }

  call(name, body = {}) {
    return this.#request(`call/${name}`, { body, signal: AbortSignal.timeout(CALL_WITHIN_MS) }, readResult);
  }

  answerApproval(id, verdict) {
    return this.#request(`approvals/${id}/${verdict}`, { body: {} }, readResult);
  }

  historyCsv(query) {
    return this.#request(`history.csv?${new URLSearchParams(query)}`, {}, (response) => response.blob());
  }

  async chat(text, conversation_id, onText) {
    let failure = new ApiError("The answer was cut off.", "unreachable");
    await this.#request("chat", { body: { text, conversation_id, stream: true } }, (response) =>
      readEvents(response, (name, data) => {
        if (name === "text") onText(data.text);
        else failure = name === "error" ? new ApiError(data.error.message, data.error.code) : null;
      }),
    );
    if (failure) throw failure;
  }

  async #request(path, { body, signal }, read) {
    try {
      const response = await fetch(`api/${path}`, {
        method: body ? "POST" : "GET",
        headers: { Authorization: `Bearer ${this.#token}`, "Content-Type": "application/json" },
        body: body && JSON.stringify(body),
        signal,
      });
      if (response.ok) return await read(response);
      const { error } = await response.json();
      throw new ApiError(error.message, error.code);
    } catch (error) {
      if (error instanceof ApiError) throw error;
      throw new ApiError(error.name === "TimeoutError" ? SLOW_ANSWER : NO_ANSWER, "unreachable");
    }
  }
}

const readResult = async (response) => (await response.json()).result;

// EventSource cannot send a token.
async function readEvents(response, onEvent) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const blocks = (unread + chunk.value).split("\n\n");
    unread = blocks.pop();
    for (const block of blocks) {
      const [, name, data] = block.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
      if (name) onEvent(name, JSON.parse(data));
    }
  }
}
