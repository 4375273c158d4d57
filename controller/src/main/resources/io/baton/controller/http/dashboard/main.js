import "./actions.js";
import { Refusal, every, explain, hasToken, request, setToken } from "./api.js";
import { assignColours } from "./colours.js";
import { byId, update } from "./dom.js";
import { note, refreshFindings } from "./findings.js";
import { chooseGroup, refreshGroups } from "./groups.js";
import { refreshHistory } from "./history.js";
import { refreshJobs } from "./jobs.js";
import { showShards } from "./shards.js";
import { showSlots } from "./slots.js";

let heardAt;
let tokenIsGarbled = false;

async function refreshStatus() {
  const cluster = await request("cluster");
  heardAt = new Date();
  showConnection();
  assignColours(cluster.shards);
  showShards(cluster);
  showSlots(cluster);
}

function showConnection(failure) {
  if (failure?.code === "invalid") chooseGroup().catch(() => {});
  const needsToken = failure?.code === "unauthorized";
  const age = heardAt ? ` What you see is from ${heardAt.toLocaleTimeString()}.` : "";
  byId("login").hidden = !needsToken;
  byId("rejected").textContent = tokenIsGarbled
    ? "A token has no curly quotes, accents or the like. Paste it alone."
    : needsToken && hasToken() ? "That is not this controller’s token." : "";
  byId("offline").hidden = !failure || needsToken;
  update(byId("offline"), [new Text(failure ? `${explain(failure)}. Trying again.${age}` : "")]);
  document.querySelector("main").classList.toggle("stale", Boolean(failure));
}

/** A lost connection, or a missing token, is told once, at the top. */
const showRefusalIn = (id) => (failure) =>
  failure instanceof Refusal && failure.code !== "unauthorized" && update(byId(id), [note(failure.message)]);

byId("login").addEventListener("submit", (event) => {
  event.preventDefault();
  tokenIsGarbled = !setToken(byId("token").value.trim());
  refreshStatus().catch(showConnection);
});
every(1000, refreshStatus, showConnection);
every(500, refreshJobs, showRefusalIn("running"));
every(2000, refreshFindings, showRefusalIn("findings"));
every(2000, refreshHistory, () => {});
every(3000, refreshGroups, () => {});
