const WAITING = {
  yielded: "Under outside control",
  stop_order: "Stopped",
  mode_off: "Switched off",
  limit: "Paused",
  resting: "Resting",
};

/** What a charger is doing, in a few words. What the device reports comes before what it was told. */
export function activityOf(status, clock) {
  if (status.reachable === null) return { text: "Waiting for the charger", tone: "idle" };
  if (!status.reachable) return { text: "Charger unreachable", tone: "bad" };
  if (status.fault) return { text: "Charger fault", tone: "bad" };
  if (status.charging) {
    const isMeant = status.current_a || status.observing || status.rule === "yielded";
    return isMeant ? { text: "Charging", tone: "good" } : { text: "Told to stop, still charging", tone: "warn" };
  }
  if (status.plugged === false) return { text: "No car plugged in", tone: "idle" };
  if (status.observing) return { text: "Not charging", tone: "idle" };
  if (status.current_a) return { text: status.confirmed ? "Power on offer" : "Told to start", tone: "waiting" };
  if (status.rule in WAITING) return { text: WAITING[status.rule], tone: "warn" };
  if (status.next_start) return { text: `Starts ${clock.soon(status.next_start)}`, tone: "waiting" };
  if (status.rule === "no_surplus") return { text: "Waiting for sun", tone: "waiting" };
  return status.rule === "done" ? { text: "Ready", tone: "good" } : { text: "Not charging", tone: "idle" };
}
