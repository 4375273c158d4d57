import "./actions.js";
import { Refusal, every, request, setToken } from "./api.js";
import { showActivity } from "./charts.js";
import { byId, element, text, update } from "./dom.js";
import { chooseGroup, refreshGroups } from "./groups.js";
import { refreshJobs } from "./jobs.js";
import { showShards } from "./shards.js";
import { showSlots } from "./slots.js";

let heardAt;

async function refreshOverview() {
  const overview = await request("overview");
  heardAt = new Date();
  showConnection();
  showShards(overview.cluster);
  showSlots(overview.cluster);
  showActivity(overview);
}

function showConnection(failure) {
  if (failure?.code === "invalid") chooseGroup().catch(() => {});
  const needsToken = failure?.code === "unauthorized";
  const cause = failure instanceof Refusal ? failure.message : "No connection to the controller";
  const age = heardAt ? ` What you see is from ${heardAt.toLocaleTimeString()}.` : "";
  byId("login").hidden = !needsToken;
  byId("offline").hidden = !failure || needsToken;
  update(byId("offline"), [new Text(failure ? `${cause}. Trying again.${age}` : "")]);
  document.querySelector("main").classList.toggle("stale", Boolean(failure));
}

const note = (content) => element("li", {}, text("quiet", content));

async function refreshFindings() {
  const { findings, notes } = await request("findings");
  const items = findings.map(({ kind, evidence, remedy }) => element("li", {},
    element("strong", { className: "warning" }, kind.replaceAll("_", " ")),
    text("", evidence),
    text("quiet", remedy)));
  update(byId("findings"), [...(items.length ? items : [note("Nothing is wrong.")]), ...notes.map(note)]);
}

/** A lost connection is told once, at the top. */
const showRefusalIn = (id) => (failure) => failure instanceof Refusal && update(byId(id), [note(failure.message)]);

byId("login").addEventListener("submit", (event) => {
  event.preventDefault();
  setToken(byId("token").value.trim());
});
every(1000, refreshOverview, showConnection);
every(500, refreshJobs, showRefusalIn("running"));
every(3000, refreshFindings, showRefusalIn("findings"));
every(3000, refreshGroups, () => {});
