// "work" runs jobs, and "send" adds them until its input ends. Each notes their numbers in a file.
import { appendFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { Queue, Worker } from "bullmq";

const options = { connection: { url: process.env.REDIS_URL } };

if (process.argv[2] === "work") {
  new Worker("numbers", async (job) => appendFileSync("ran", `${job.data.number}\n`), options).on("error", console.error);
} else {
  const queue = new Queue("numbers", options).on("error", console.error);
  process.stdin.resume();
  for (let number = 0; !process.stdin.readableEnded; number++) {
    await queue.add("note", { number }, { delay: number % 5 === 0 ? 50 : 0 });
    appendFileSync("sent", `${number}\n`);
    await setTimeout(20);
  }
  if ((await queue.getWorkers()).length !== 1) throw new Error("CLIENT LIST does not show the worker");
  await queue.close();
}
