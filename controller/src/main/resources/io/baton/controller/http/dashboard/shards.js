import { byId, bytes, cell, count, element, numberCell, shardColour, slotCount, update } from "./dom.js";

export function showShards(cluster) {
  const primaries = cluster.shards.map((shard) => shard.nodes[0]);
  const total = (field) => primaries.reduce((sum, node) => sum + node[field], 0);
  const nodes = cluster.shards.flatMap((shard) => shard.nodes).length;
  const kind = cluster.standalone ? "Standalone group" : `${count(primaries.length)} shards`;
  byId("summary").textContent = nodes
    ? `${kind} · ${count(nodes)} nodes · ${count(total("keys"))} keys · ${bytes(total("usedBytes"))}`
    : cluster.problems.join("; ");
  byId("rebalance").hidden = byId("slots").hidden = cluster.standalone || !nodes;
  update(byId("nodes"), cluster.shards.flatMap((shard, index) => shard.nodes.map((node) => row(shard, index, node))));
}

function row(shard, index, node) {
  const leads = node.role === "primary";
  const answers = node.health !== "unreachable";
  const lag = Math.max(0, shard.nodes[0].offset - node.offset);
  return element("tr", { className: node.role },
    cell(leads ? swatch(index) : "", node.address, leads ? databases(node) : ""),
    element("td", { className: node.health }, `${node.role}, ${node.health}${node.drained ? ", drained" : ""}`),
    numberCell(leads ? count(slotCount(shard.slots)) : ""),
    numberCell(answers ? count(node.keys) : ""),
    numberCell(answers ? bytes(node.usedBytes) : ""),
    numberCell(!leads && node.health === "ok" ? bytes(lag) : ""),
    cell(!leads && node.health === "ok" ? promoteButton(node) : ""));
}

function databases(node) {
  const numbers = node.wholeDatabases.map((whole) => whole.database);
  return numbers.length ? ` · database${numbers.length > 1 ? "s" : ""} ${numbers.join(", ")}` : "";
}

function swatch(index) {
  const square = element("span", { className: "swatch" });
  square.style.background = shardColour(index);
  return square;
}

function promoteButton(node) {
  const button = element("button", { ariaLabel: `Promote ${node.address}` }, "Promote…");
  button.dataset.promote = node.address;
  return button;
}
