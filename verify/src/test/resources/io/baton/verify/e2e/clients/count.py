"""Like count.mjs, for redis-py."""

import select
import sys

import redis

name, mode, *given = sys.argv[1:]
addresses = [(each.split(":")[0], int(each.split(":")[1])) for each in given]
if mode == "sentinel":
    client = redis.Sentinel(addresses).master_for("main")
else:
    client = (redis.RedisCluster if mode == "cluster" else redis.Redis)(*addresses[0])

acknowledged = 0
while not select.select([sys.stdin], [], [], 0.002)[0]:
    try:
        client.incr(name)
        acknowledged += 1
    except redis.RedisError as error:
        print("error:", repr(error))
print(acknowledged)
