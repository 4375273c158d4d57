import { every, explain, request } from "./api.js";
import { OUTAGE_COLOUR, isDown, shardColour } from "./colours.js";
import { byId, bytes, micros, ranges } from "./dom.js";

const SLOTS = 16384;
const REFRESH_MILLIS = 5000;
const map = byId("map");
const STEPS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -map.width, ArrowDown: map.width };

let shards = [];
let owners = [];
let measured = { by: "owner" };
let chosen = null;

const colouring = () => byId("colouring").querySelector(":checked").value;
const amount = (value) => (measured.by === "load" ? `${micros(value)} of CPU a second` : bytes(value));

export function showSlots(cluster) {
  shards = cluster.shards;
  byId("slots").hidden = cluster.standalone || (byId("slots").hidden && shards.length === 0);
  owners = new Array(SLOTS).fill(-1);
  shards.forEach((shard, index) => ranges(shard.slots).forEach(([first, last]) => owners.fill(index, first, last + 1)));
  draw();
}

async function measure() {
  const by = colouring();
  const answer = by === "owner" ? {} : await request(`slots/${by}`).catch((failure) => ({ failure }));
  if (by === colouring()) measured = { by, ...answer };
  draw();
}

function draw() {
  const values = measured.by === colouring() ? measured.values : undefined;
  const peak = values ? Math.max(...values) : 0;
  const canvas = map.getContext("2d");
  const colours = shards.map(shardColour);
  canvas.clearRect(0, 0, map.width, map.height);
  owners.forEach((owner, slot) => {
    const served = owner >= 0 && !isDown(shards[owner]);
    // The root keeps ordinary slots visible beside one that is far above them.
    canvas.globalAlpha = values && served ? 0.06 + 0.94 * Math.sqrt(values[slot] / (peak || 1)) : 1;
    canvas.fillStyle = !served ? OUTAGE_COLOUR : values ? "#2f6f9f" : colours[owner];
    canvas.fillRect(slot % map.width, Math.floor(slot / map.width), 1, 1);
  });
  const marked = chosen ?? values?.indexOf(peak);
  if (marked !== undefined) {
    canvas.globalAlpha = 1;
    canvas.strokeStyle = getComputedStyle(map).color;
    canvas.strokeRect((marked % map.width) - 1.5, Math.floor(marked / map.width) - 1.5, 4, 4);
  }
  const caption = describe(values, peak);
  if (byId("slot").textContent !== caption) byId("slot").textContent = caption;
}

function describe(values, peak) {
  if (colouring() !== "owner" && !values) return measured.failure ? explain(measured.failure) : "Measuring…";
  if (chosen === null && !values) return "Point at a slot, or use the arrow keys.";
  const slot = chosen ?? values.indexOf(peak);
  const primary = shards[owners[slot]]?.nodes[0];
  const whole = primary?.wholeDatabases.find((each) => each.slot === slot);
  const silent = primary?.health === "unreachable" ? ", which does not answer" : "";
  const owner = `${primary?.address ?? "no node that answers"}${silent}${whole ? `, with database ${whole.database}` : ""}`;
  return `${chosen === null ? "Highest: slot" : "Slot"} ${slot} on ${owner}${values ? `, ${amount(values[slot])}` : ""}`;
}

function choose(slot) {
  chosen = slot === null ? null : Math.min(SLOTS - 1, Math.max(0, slot));
  draw();
}

["pointerdown", "pointermove"].forEach((name) => map.addEventListener(name, ({ offsetX, offsetY }) => {
  const row = Math.floor((offsetY * map.height) / map.clientHeight);
  choose(row * map.width + Math.floor((offsetX * map.width) / map.clientWidth));
}));
map.addEventListener("keydown", (event) => {
  if (event.key in STEPS) {
    event.preventDefault();
    choose(chosen === null ? 0 : chosen + STEPS[event.key]);
  }
});
// A finger leaves as soon as it has chosen.
map.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && choose(null));
map.addEventListener("blur", () => choose(null));
byId("colouring").addEventListener("change", () => {
  draw();
  measure();
});
every(REFRESH_MILLIS, measure);
