import { h } from "../lib/dom.js";

const ASKERS = { chat: "in chat", routine: "by a routine", mcp: "by an MCP client" };

export function approvals(page) {
  const request = ({ id, question, door, expires }) => {
    const answering = (verdict) =>
      page.doing(`${verdict} ${id}`, () => page.tell(page.api.answerApproval(id, verdict)));
    return h(
      "section.approval",
      { "data-key": id, "aria-label": "Waiting for your approval" },
      h(
        "div.row-text",
        h("p.question", question),
        h(
          "p.note",
          `Asked ${ASKERS[door] ?? `through ${door}`}. Nothing happens unless you approve by ${page.clock.time(expires)}.`,
        ),
      ),
      h(
        "div.buttons",
        h("button.button", answering("deny"), "Deny"),
        h("button.button.primary", answering("approve"), "Approve"),
      ),
    );
  };
  return h("div.approvals", { "aria-live": "polite" }, page.state.approvals.map(request));
}
