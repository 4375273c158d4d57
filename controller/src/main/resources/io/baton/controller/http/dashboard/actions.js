// Nothing changes without a plan having been shown.

import { explain, request } from "./api.js";
import { byId, bytes, cell, count, element, micros, numberCell } from "./dom.js";

const MEASURES = {
  keys: ["Keys", (amount) => count(amount.keys)],
  memory: ["Memory", (amount) => bytes(amount.bytes)],
  load: ["CPU a second", (amount) => micros(amount.cpuMicrosPerSecond)],
};

const dialog = byId("preview");
let shown;
let questions = 0;

const line = (className, content) => element("p", { className }, content);

function present(title, ...content) {
  byId("preview-title").textContent = title;
  byId("plan").replaceChildren(...content);
  byId("start").disabled = !shown?.steps.length;
  if (!dialog.open) dialog.showModal();
}

function refuse(title, failure) {
  shown = undefined;
  present(title, line("error", explain(failure)));
}

async function preview(operation) {
  const question = ++questions;
  shown = undefined;
  byId("measure-row").hidden = operation.operation !== "rebalance";
  present(operation.operation, line("quiet", "Planning…"));
  const answer = await request("plans", operation).catch((failure) => failure);
  if (question !== questions || !dialog.open) return;
  if (answer instanceof Error) return refuse(operation.operation, answer);
  shown = answer;
  present(answer.summary, ...describe(answer), ...answer.warnings.map((warning) => line("warning", warning)));
}

function describe({ steps, moved, balance }) {
  if (!steps.length) return [line("", "There is nothing to do.")];
  if (!balance) return [line("", "Clients are held for a moment and then redirected. No write is lost.")];
  const heading = (title) => element("th", { className: "number" }, title);
  const [title, figure] = MEASURES[balance.by] ?? MEASURES.memory;
  const rows = balance.shards.map(({ primary, before, after }) => element("tr", {},
    cell(primary.address),
    numberCell(`${count(before.slots)} → ${count(after.slots)}`),
    numberCell(`${figure(before)} → ${figure(after)}`)));
  return [
    line("", `Moves ${count(moved.slots)} slots, with ${count(moved.keys)} keys and ${bytes(moved.bytes)}.`),
    element("table", {},
      element("thead", {}, element("tr", {}, element("th", {}, "Shard"), heading("Slots"), heading(title))),
      element("tbody", {}, ...rows)),
  ];
}

function showProgress() {
  dialog.close();
  scrollTo(0, 0);
}

const previewRebalance = () => preview({ operation: "rebalance", by: byId("measure").value });

byId("rebalance").addEventListener("click", previewRebalance);
byId("measure").addEventListener("change", previewRebalance);
byId("dismiss").addEventListener("click", () => dialog.close());
byId("start").addEventListener("click", () => {
  const { id, summary } = shown;
  request("jobs", { plan: id }).then(showProgress, (failure) => refuse(summary, failure));
});
document.addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.promote) preview({ operation: "switchover", node: dataset.promote });
  if (dataset.cancel) {
    request(`jobs/${dataset.cancel}/cancel`, {}).catch((failure) => {
      byId("measure-row").hidden = true;
      refuse(`Job ${dataset.cancel} was not cancelled`, failure);
    });
  }
});
