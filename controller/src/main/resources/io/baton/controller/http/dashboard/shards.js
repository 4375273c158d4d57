import { isDown, shardColour } from "./colours.js";
import { byId, bytes, cell, count, element, numberCell, plural, slotCount, text, update } from "./dom.js";

export function showShards(cluster) {
  const known = cluster.shards.length > 0;
  byId("summary").textContent = known ? summary(cluster) : cluster.problems.join("; ");
  byId("rebalance").hidden = cluster.standalone || !known;
  byId("shards-title").textContent = cluster.standalone ? "Nodes" : "Shards";
  byId("shards").classList.toggle("group", cluster.standalone);
  update(byId("nodes"), cluster.shards.flatMap((shard) => shard.nodes.map((node) => row(shard, node))));
}

function summary({ shards, standalone }) {
  const serving = shards.filter((shard) => !isDown(shard));
  const total = (field) => serving.reduce((sum, shard) => sum + shard.nodes[0][field], 0);
  const down = shards.length - serving.length;
  const data = `${plural(total("keys"), "key")} · ${bytes(total("usedBytes"))}`;
  return [
    standalone ? "Standalone group" : plural(shards.length, "shard"),
    plural(shards.flatMap((shard) => shard.nodes).length, "node"),
    serving.length === 0 ? "no primary" : down === 0 ? data : `${data}, without the ${plural(down, "shard")} that cannot be reached`,
  ].join(" · ");
}

function row(shard, node) {
  const leads = node.role === "primary";
  const answers = node.health !== "unreachable";
  const follows = !leads && node.health === "ok" && !isDown(shard);
  const role = node.formerPrimary ? "former primary" : node.role;
  return element("tr", { className: node.role },
    cell(leads ? swatch(shard) : "", node.address, leads ? databases(node) : ""),
    element("td", { className: node.health }, `${role}, ${node.health}${node.drained ? ", drained" : ""}`),
    figure("slots", leads ? count(slotCount(shard.slots)) : ""),
    figure("keys", answers ? count(node.keys) : ""),
    figure("memory", answers ? bytes(node.usedBytes) : "", answers && node.maxBytes ? text("quiet", ` of ${bytes(node.maxBytes)}`) : ""),
    figure("lag", follows ? bytes(Math.max(0, shard.nodes[0].offset - node.offset)) : ""),
    cell(follows && !node.drained ? promoteButton(node) : ""));
}

/** A narrow page has no headings, and shows the name beside the figure. */
function figure(name, ...content) {
  const place = numberCell(...content.filter(Boolean));
  place.dataset.figure = name;
  return place;
}

function databases(node) {
  const numbers = node.wholeDatabases.map((whole) => whole.database);
  return numbers.length ? ` · database${numbers.length > 1 ? "s" : ""} ${numbers.join(", ")}` : "";
}

function swatch(shard) {
  const square = element("span", { className: "swatch" });
  square.style.background = shardColour(shard);
  return square;
}

function promoteButton(node) {
  const button = element("button", { ariaLabel: `Promote ${node.address}` }, "Promote…");
  button.dataset.promote = node.address;
  return button;
}
