// What surrounds every view.

import { h } from "../lib/dom.js";
import { linkTo } from "../lib/route.js";
import { count } from "../lib/words.js";
import { notice } from "./blocks.js";
import { icon } from "./icons.js";

const LOGO = document.querySelector("link[rel=icon]").href;

export const brand = (selector) => h(`${selector}.brand`, h("img", { src: LOGO, alt: "" }), "nightwatt");

export function masthead(page, views, current) {
  const { now, timezone } = page.state;
  const link = (view) => {
    const problems = view.problems?.length ?? 0;
    return h(
      "a",
      { href: linkTo(view.name), "aria-current": view === current && "page" },
      icon(view.name),
      view.title,
      problems > 0 && h("span.badge", { role: "img", "aria-label": count(problems, "problem") }, problems),
    );
  };
  const isAway = timezone !== Intl.DateTimeFormat().resolvedOptions().timeZone;
  const time = `${page.clock.weekday(now)} ${page.clock.time(now)}${isAway ? " at home" : ""}`;
  return [
    brand("span"),
    h("nav", { "aria-label": "Views" }, views.map(link)),
    h("p.home-time", { title: timezone }, { live: time, connecting: "Connecting…" }[page.connection] ?? "Offline"),
  ];
}

export function connectionNotice(page) {
  const lost = () =>
    notice(
      "bad",
      h(
        "p",
        h("strong", "nightwatt cannot be reached. "),
        page.state ? `This is how things stood ${page.clock.when(page.state.now)}. ` : "Is it running? ",
        "The page keeps trying.",
      ),
    );
  return h("div.connection", { role: "alert" }, page.connection === "unreachable" && lost());
}
