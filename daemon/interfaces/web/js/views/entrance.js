// What shows until there is a state: signing in, or waiting for the daemon.

import { h } from "../lib/dom.js";
import { typedToken } from "../lib/token.js";
import { notice } from "../parts/blocks.js";
import { field } from "../parts/fields.js";
import { brand, connectionNotice } from "../parts/shell.js";

export function entrance(page) {
  const isSignedOut = page.connection === "signed-out" || page.connection === "refused";
  return h(
    "div.entrance",
    brand("h1"),
    connectionNotice(page),
    h("div", { role: "alert" }, page.connection === "refused" && notice("bad", h("p", "That token was refused."))),
    page.connection === "connecting" && h("p.empty", "Connecting…"),
    isSignedOut && signInForm(page),
  );
}

function signInForm(page) {
  const onsubmit = (event) => {
    event.preventDefault();
    page.signIn(typedToken(event.target.elements.token.value));
  };
  const input = { type: "password", name: "token", autocomplete: "current-password", required: true, autofocus: true };
  const hint = [
    "Run ",
    h("code", "nightwatt page"),
    " on the daemon's machine, and paste the link that it prints or the token in it.",
  ];
  return h("form.card", { onsubmit }, field("Access token", input, hint), h("button.button.primary", "Sign in"));
}
