// Raises a counter until its input ends, and prints how often that was acknowledged.
// Arguments: the client, which is also the key; "plain", "sentinel" or "cluster"; addresses.
import Ioredis from "ioredis";
import { createClient, createCluster, createSentinel } from "redis";

const [name, mode, ...given] = process.argv.slice(2);
const addresses = given.map((each) => ({ host: each.split(":")[0], port: Number(each.split(":")[1]) }));
const url = `redis://${given[0]}`;
const client = {
  "ioredis plain": () => new Ioredis(url),
  "ioredis sentinel": () => new Ioredis({ sentinels: addresses, name: "main" }),
  "ioredis cluster": () => new Ioredis.Cluster(addresses),
  "node-redis plain": () => createClient({ url }),
  "node-redis sentinel": () => createSentinel({ sentinelRootNodes: addresses, name: "main" }),
  "node-redis cluster": () => createCluster({ rootNodes: [{ url }] }),
}[`${name} ${mode}`]();
client.on("error", (error) => console.error("event:", error.message));
if (name === "node-redis") {
  await client.connect();
}

let running = true;
let acknowledged = 0;
process.stdin.on("end", () => (running = false)).resume();
const count = async () => {
  while (running) {
    try {
      await client.incr(name);
      acknowledged++;
    } catch (error) {
      console.log("error:", error.message);
    }
    await new Promise((resolve) => setTimeout(resolve, 2));
  }
};
await Promise.all([count(), count()]);
console.log(acknowledged);
process.exit(0);
