import { byId, count, element, micros, text, update } from "./dom.js";

const MIN_SPAN_MILLIS = 30_000;
const MAX_SPAN_MILLIS = 600_000;
const SERIES = [
  { field: "rate", title: "Commands a second", format: count },
  { field: "service", title: "Mean time in a command", format: micros },
  { field: "roundTrip", title: "Slowest node’s round trip", format: micros },
];

let points = [];
let previous;

export function showActivity(overview) {
  if (previous && overview.millis > previous.millis) points.push(between(previous, overview));
  previous = overview;
  points = points.filter((point) => point.millis > overview.millis - MAX_SPAN_MILLIS);
  update(byId("charts"), SERIES.map((series) => chart(series, overview.millis)));
}

/** A node that has restarted or been reset counts from its next reading on. */
function between(before, now) {
  const earlier = new Map(before.activity.map((node) => [node.runId, node]));
  const growth = (field) => now.activity.reduce(
    (sum, node) => sum + Math.max(0, node[field] - (earlier.get(node.runId) ?? node)[field]), 0);
  return {
    millis: now.millis,
    rate: (1000 * growth("commands")) / (now.millis - before.millis),
    service: growth("commandMicros") / (growth("commands") || 1),
    roundTrip: Math.max(0, ...now.activity.map((node) => node.roundTripMicros)),
    handover: owners(before) !== owners(now) && owners(before) !== "" && owners(now) !== "",
  };
}

function owners({ cluster }) {
  return cluster.shards.filter((shard) => shard.slots).map((shard) => shard.nodes[0].address + " " + shard.slots).join();
}

function chart({ field, title, format }, now) {
  const span = Math.max(MIN_SPAN_MILLIS, now - (points[0]?.millis ?? now));
  const peak = Math.max(0, ...points.map((point) => point[field]));
  const x = (point) => 100 - (100 * (now - point.millis)) / span;
  const y = (point) => 99 - (95 * point[field]) / (peak || 1);
  const picture = shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true });
  picture.append(
    shape("polyline", { points: points.map((point) => `${x(point)},${y(point)}`).join(" ") }),
    ...points.filter((point) => point.handover).map((point) => shape("line", { x1: x(point), x2: x(point), y2: 100 })));
  const ago = span < 120_000 ? `${count(span / 1000)} s` : `${count(span / 60_000)} min`;
  return element("figure", {},
    element("figcaption", {}, text("quiet", title), element("strong", {}, format(points.at(-1)?.[field] ?? 0))),
    picture,
    element("div", { className: "axis" }, text("", `${ago} ago`), text("", `peak ${format(peak)}`), text("", "now")));
}

function shape(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  return node;
}
