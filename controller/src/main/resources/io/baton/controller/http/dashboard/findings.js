import { request } from "./api.js";
import { byId, element, text, update } from "./dom.js";

export const note = (content) => element("li", {}, text("quiet", content));

/** The doctor lists an outage first. */
export async function refreshFindings() {
  const { findings, notes } = await request("findings");
  const items = findings.map(({ kind, severity, evidence, remedy }) => element("li", {},
    element("strong", { className: severity }, kind.replaceAll("_", " ")),
    text("", evidence),
    text("quiet", remedy)));
  update(byId("findings"), [...(items.length ? items : [note("Nothing is wrong.")]), ...notes.map(note)]);
  const outages = findings.filter((finding) => finding.severity === "outage");
  const more = outages.length > 1 ? ` And ${outages.length - 1} more.` : "";
  byId("outage").hidden = outages.length === 0;
  update(byId("outage"), outages.slice(0, 1).map(({ evidence }) => new Text(`Outage: ${evidence}${more}`)));
  document.title = outages.length ? "Outage · Baton" : "Baton";
}
