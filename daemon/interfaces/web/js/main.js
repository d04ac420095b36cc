import { patch } from "./lib/dom.js";
import { Page } from "./lib/page.js";
import { readRoute } from "./lib/route.js";
import { storedToken, takeLinkedToken } from "./lib/token.js";
import { approvals } from "./parts/approvals.js";
import { connectionNotice, masthead } from "./parts/shell.js";
import { Toasts } from "./parts/toasts.js";
import { ChargingView } from "./views/charging.js";
import { ChatView } from "./views/chat.js";
import { DevicesView } from "./views/devices.js";
import { entrance } from "./views/entrance.js";
import { HistoryView } from "./views/history.js";
import { RoutinesView } from "./views/routines.js";

const [header, main] = document.querySelectorAll("header, main");
const page = new Page(draw, new Toasts(document.querySelector(".toasts")));
const views = [ChargingView, ChatView, RoutinesView, HistoryView, DevicesView].map((View) => new View(page));

function draw() {
  const route = readRoute();
  const view = page.state && (views.find(({ name }) => name === route.view) ?? views[0]);
  document.title = view ? `${view.title} · nightwatt` : "nightwatt";
  document.body.dataset.connection = page.connection;
  document.body.dataset.view = view?.name ?? "entrance";
  if (!view) {
    patch(header);
    return patch(main, entrance(page));
  }
  patch(header, masthead(page, views, view));
  patch(main, connectionNotice(page), !view.showsApprovals && approvals(page), view.render(route));
  view.afterDraw?.();
}

addEventListener("hashchange", () => {
  const token = takeLinkedToken();
  if (token) page.signIn(token);
  page.refresh();
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
});
addEventListener("resize", () => page.redraw());
addEventListener("online", () => page.reconnect());
document.addEventListener("visibilitychange", () => (document.hidden ? page.rest() : page.reconnect()));

const token = takeLinkedToken() ?? storedToken();
if (token) page.signIn(token);
page.redraw();
