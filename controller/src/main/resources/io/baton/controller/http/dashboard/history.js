import { request } from "./api.js";
import { showActivity } from "./charts.js";
import { byId, cell, element, update } from "./dom.js";

const ROWS = 50;
const STYLES = { node_failed: "error", failover: "error" };

export async function refreshHistory() {
  const [{ events }, hour] = await Promise.all([request("events"), request("activity")]);
  update(byId("events"), events.slice(-ROWS).reverse().map(row));
  showActivity(hour, events);
}

const row = ({ millis, kind, text }) => element("tr", {},
  element("td", { className: "quiet" }, new Date(millis).toLocaleString()),
  element("td", { className: STYLES[kind] ?? "" }, kind.replaceAll("_", " ")),
  cell(text));
