package io.baton.protocol.command;

import static io.baton.protocol.command.CommandFlag.ADMIN;
import static io.baton.protocol.command.CommandFlag.NOSCRIPT;
import static io.baton.protocol.command.CommandFlag.NO_ASYNC_LOADING;
import static io.baton.protocol.command.CommandFlag.NO_MULTI;
import static io.baton.protocol.command.CommandFlag.STALE;
import static io.baton.protocol.command.CommandSpec.command;
import static io.baton.protocol.command.ProxyPolicy.REFUSED_FOR_CLUSTER;

import java.util.List;

/** Commands that move slots between shards. */
final class MoveSpecs {
  static final List<CommandSpec> ALL =
      CommandSpec.group(
          "cluster",
          REFUSED_FOR_CLUSTER,
          command(
                  "cluster|migrateslots",
                  -4,
                  "Starts moving slots from this node, one job for each target.")
              .syntax("SLOTSRANGE first last [first last ...] NODE id [SLOTSRANGE ... NODE id ...]")
              .flags(ADMIN, STALE, NO_ASYNC_LOADING),
          command(
                  "cluster|getslotmigrations",
                  2,
                  "Describes this node's open and recent slot moves.")
              .flags(ADMIN, STALE, NO_ASYNC_LOADING),
          command(
                  "cluster|cancelslotmigrations",
                  2,
                  "Cancels every move from this node that has not released its slots.")
              .flags(ADMIN, STALE, NO_ASYNC_LOADING),
          command(
                  "cluster|slotexport",
                  6,
                  "Has a move's source expect its target, for a driver in another process.")
              .syntax("job target-id slots bytes-per-second")
              .flags(ADMIN, NOSCRIPT, NO_MULTI),
          command(
                  "cluster|slotstatus",
                  -2,
                  "Tells a driver how the named moves stand, or else all open ones.")
              .syntax("[job ...]")
              .flags(ADMIN, STALE, NOSCRIPT),
          command("cluster|slotabort", 4, "Fails one move, unless it is too late for that.")
              .syntax("job reason")
              .flags(ADMIN, NOSCRIPT, NO_MULTI),
          command(
                  "cluster|slotkeep",
                  3,
                  "Ends a move whose other shard is lost for good, and keeps its slots here if"
                      + " their data is.")
              .syntax("job")
              .flags(ADMIN, NOSCRIPT, NO_MULTI),
          command(
                  "cluster|slotrepl",
                  6,
                  "Has a move's target open a staging area and fetch the slots.")
              .syntax("job source-id slots bytes")
              .flags(ADMIN, NOSCRIPT, NO_MULTI),
          command(
                  "cluster|slotpsync",
                  6,
                  "Turns the connection into a move's link, from its target to its source.")
              .syntax("version job target-id slots")
              .flags(ADMIN, NOSCRIPT, NO_MULTI),
          command(
                  "cluster|slotreplwait",
                  3,
                  "Has a move's source hand the slots over, and answers with the hold in"
                      + " microseconds.")
              .syntax("job")
              .flags(ADMIN, NOSCRIPT, NO_MULTI),
          command(
                  "cluster|slotsettle",
                  7,
                  "Asks the other side of a move that lost its link how the move ends.")
              .syntax("version job shard-id first-primary-id question")
              .flags(ADMIN, NOSCRIPT, NO_MULTI));

  private MoveSpecs() {}
}
