export const OUTAGE_COLOUR = "#d92d20";

const places = new Map();

/** A shard keeps its colour whichever slots it has, and whichever node leads it. */
export function assignColours(shards) {
  shards.map((shard) => shard.id).sort().filter((id) => !places.has(id)).forEach((id) => places.set(id, places.size));
}

export const isDown = (shard) => shard.nodes[0].role !== "primary" || shard.nodes[0].health === "unreachable";

/** Hues are far apart however many shards there are, and keep clear of the red of an outage. */
export function shardColour(shard) {
  const place = places.get(shard.id);
  return isDown(shard) ? OUTAGE_COLOUR : `oklch(${place % 2 ? 76 : 64}% 0.09 ${80 + ((155 + place * 154.5) % 250)})`;
}
