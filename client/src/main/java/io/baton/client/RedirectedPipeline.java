package io.baton.client;

import io.valkey.CommandObject;
import io.valkey.CommandObjects;
import io.valkey.PipelineBase;
import io.valkey.Response;
import java.util.ArrayList;
import java.util.List;

/** A pipeline that keeps its commands until they are answered, so that it can follow a redirect. */
@SuppressWarnings("deprecation") // UnifiedJedis.pipelined must return this type.
final class RedirectedPipeline extends PipelineBase {
  /** A longer pipeline is sent in parts of this size. */
  private static final int MAX_QUEUED = 1000;

  private final CommandSender sender;
  private List<PendingCommand<?>> queued = new ArrayList<>();

  RedirectedPipeline(CommandObjects commandObjects, CommandSender sender) {
    super(commandObjects);
    this.sender = sender;
  }

  @Override
  protected <T> Response<T> appendCommand(CommandObject<T> command) {
    if (queued.size() == MAX_QUEUED) {
      sync();
    }
    var pending = new PendingCommand<>(command);
    queued.add(pending);
    return pending;
  }

  /** Throws if a command got no reply. Each response still tells what became of its command. */
  @Override
  public void sync() {
    List<PendingCommand<?>> sent = queued;
    queued = new ArrayList<>();
    if (!sent.isEmpty()) {
      sender.deliver(sent);
    }
    for (PendingCommand<?> pending : sent) {
      if (pending.isLost()) {
        throw pending.failure();
      }
    }
  }

  @Override
  public void close() {
    sync();
  }
}
