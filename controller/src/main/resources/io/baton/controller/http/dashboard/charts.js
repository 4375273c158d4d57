import { byId, count, element, micros, text, update } from "./dom.js";

const MIN_SPAN_MILLIS = 60_000;
const HANDOVERS = ["failover", "switchover", "move"];
const SERIES = [
  { field: "rate", title: "Commands a second", format: count },
  { field: "serviceMicros", title: "Mean time in a command", format: micros },
  { field: "roundTripMicros", title: "Slowest node’s round trip", format: micros },
];

export function showActivity(hour, events) {
  const handovers = events.filter((event) => HANDOVERS.includes(event.kind));
  update(byId("charts"), SERIES.map((series) => chart(series, hour, handovers)));
}

/** Splits the points where readings are missing, so that no line crosses a gap. */
function stretches({ points, intervalMillis }) {
  const all = [];
  points.forEach((point, i) => {
    if (i === 0 || point.millis - points[i - 1].millis > 2 * intervalMillis) all.push([]);
    all.at(-1).push(point);
  });
  return all;
}

function chart({ field, title, format }, hour, handovers) {
  const { millis: now, points } = hour;
  const span = Math.max(MIN_SPAN_MILLIS, now - (points[0]?.millis ?? now));
  const peak = Math.max(0, ...points.map((point) => point[field]));
  const x = ({ millis }) => 100 - (100 * (now - millis)) / span;
  const y = (point) => 99 - (95 * point[field]) / (peak || 1);
  const picture = shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true });
  picture.append(
    ...stretches(hour).map((stretch) => shape("polyline", { points: stretch.map((point) => `${x(point)},${y(point)}`).join(" ") })),
    ...handovers.filter((event) => x(event) >= 0).map((event) => shape("line", { x1: x(event), x2: x(event), y2: 100 })));
  const latest = points.findLast((point) => now - point.millis <= 2 * hour.intervalMillis);
  const ago = span < 120_000 ? `${count(span / 1000)} s` : `${count(span / 60_000)} min`;
  return element("figure", {},
    element("figcaption", {}, text("quiet", title), element("strong", {}, latest ? format(latest[field]) : "no reading")),
    picture,
    element("div", { className: "axis" }, text("", `${ago} ago`), text("", `peak ${format(peak)}`), text("", "now")));
}

function shape(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  return node;
}
