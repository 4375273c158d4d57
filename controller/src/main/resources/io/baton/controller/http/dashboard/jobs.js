import { request } from "./api.js";
import { byId, bytes, count, element, slotCount, text, update } from "./dom.js";

const isOpen = (job) => job.state === "running" || job.state === "cancelling";

export async function refreshJobs() {
  const { jobs } = await request("jobs");
  const open = await Promise.all(jobs.filter(isOpen).map((job) => request(`jobs/${job.id}`)));
  update(byId("running"), open.map(running));
}

function running(job) {
  const cancel = element("button", { ariaLabel: `Cancel job ${job.id}`, disabled: job.state === "cancelling" }, "Cancel");
  cancel.dataset.cancel = job.id;
  const done = job.progress.filter((step) => step.state === "done").length;
  const title = element("span", {},
    element("strong", {}, `Job ${job.id}: ${job.plan.summary}`),
    text("quiet", ` · ${job.state}, ${done} of ${job.progress.length} steps done`));
  const steps = job.plan.steps.flatMap((step, i) => (job.progress[i].state === "running" ? [stepRow(step, job.progress[i])] : []));
  return element("li", {}, element("div", { className: "heading" }, title, cancel), ...steps);
}

function stepRow(step, progress) {
  if (step.step !== "move") return element("div", { className: "quiet" }, `${step.step} ${progress.message}`);
  const what = `${count(slotCount(step.slots))} slots, ${step.from.address} → ${step.to.address}`;
  return element("div", { className: "move" },
    text("", what),
    element("progress", { max: Math.max(1, step.bytes), value: progress.copiedBytes, ariaLabel: what }),
    text("number quiet", progress.message || `${bytes(progress.copiedBytes)} of ${bytes(step.bytes)}`));
}
