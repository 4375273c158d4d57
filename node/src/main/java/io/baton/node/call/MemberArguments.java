package io.baton.node.call;

import io.baton.protocol.command.CommandSpec;

/** The arguments that name fields or members of a command's key, and so are worth prefetching. */
record MemberArguments(int first, int step) {
  private static final MemberArguments NONE = new MemberArguments(Integer.MAX_VALUE, 1);

  static MemberArguments of(CommandSpec spec) {
    return switch (spec.name()) {
      case "hget",
          "hmget",
          "hexists",
          "hstrlen",
          "hdel",
          "sadd",
          "srem",
          "sismember",
          "smismember",
          "zscore",
          "zmscore",
          "zrem" ->
          new MemberArguments(2, 1);
      case "hset", "hmset", "hsetnx", "hincrby", "hincrbyfloat", "zrank", "zrevrank" ->
          new MemberArguments(2, 2);
      case "zadd", "zincrby" -> new MemberArguments(3, 2);
      default -> NONE;
    };
  }
}
