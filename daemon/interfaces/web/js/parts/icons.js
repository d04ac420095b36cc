import { svg } from "../lib/dom.js";

const PATHS = {
  charging: "M13 3 5 14h6l-1 7 9-11h-6z",
  chat: "M6 5h12a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3h-6l-5 4v-4H6a3 3 0 0 1-3-3V8a3 3 0 0 1 3-3z",
  routines: "M4 12V9a3 3 0 0 1 3-3h13l-3-3m3 3-3 3m3 3v3a3 3 0 0 1-3 3H4l3 3m-3-3 3-3",
  history: "M5 20v-7m5 7V5m5 15V10m5 10v-5",
  devices: "M9 3v4m6-4v4M6 7h12v4a6 6 0 0 1-12 0zm6 10v4",
  stop: "M8 6h8a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H8a2 2 0 0 1-2-2V8a2 2 0 0 1 2-2z",
  warning: "M12 4 2.5 20h19zm0 6v4m0 3v.1",
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "m6 6 12 12M18 6 6 18",
  add: "M12 5v14M5 12h14",
  back: "m14 6-6 6 6 6",
  send: "M12 19V5m-6 6 6-6 6 6",
  download: "M12 4v11m-5-5 5 5 5-5M5 20h14",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
