// Adds jobs to a BullMQ queue and works them off. Takes a port and a number of jobs.
import { Queue, Worker } from "bullmq";

const [port, jobs] = process.argv.slice(2).map(Number);
const options = { connection: { host: "127.0.0.1", port }, prefix: "{jobs}" };
const batch = 100;

const queue = new Queue("mail", options);
const worker = new Worker("mail", async (job) => ({ sent: job.data.to }), { ...options, concurrency: 50 });
let completed = 0;
const done = new Promise((resolve, reject) => {
  worker.on("completed", () => ++completed === jobs && resolve());
  worker.on("error", reject);
});

// A fifth have a priority, and a tenth a delay, since each kind has scripts of its own.
const job = (number) => ({
  name: "send",
  data: { to: `user${number}@example.com`, subject: "Your order", items: [number, number + 1] },
  opts: {
    attempts: 3,
    removeOnComplete: 1000,
    priority: number % 5 === 0 ? 1 + (number % 3) : 0,
    delay: number % 10 === 1 ? 5 : 0,
  },
});
for (let first = 0; first < jobs; first += batch) {
  await queue.addBulk(Array.from({ length: Math.min(batch, jobs - first) }, (_, i) => job(first + i)));
}
await done;
await Promise.all([worker.close(), queue.close()]);
