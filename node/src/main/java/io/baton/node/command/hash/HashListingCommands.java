package io.baton.node.command.hash;

import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.command.Options;
import io.baton.node.command.ScanCursors;
import io.baton.node.command.element.ElementReplies;
import io.baton.store.ValueType;
import io.baton.store.bytes.Bytes;
import io.baton.store.hash.Element;
import io.baton.store.hash.HashValue;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** Reading fields without naming them: all, those after a cursor, or random ones. */
public final class HashListingCommands {
  private final RandomGenerator random;

  public HashListingCommands(RandomGenerator random) {
    this.random = random;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("hgetall", HashListingCommands::getAll)
        .add("hkeys", call -> list(call, Element::name))
        .add("hvals", call -> list(call, Element::value))
        .add("hscan", HashListingCommands::scan)
        .add("hrandfield", this::draw);
  }

  private static void getAll(Call call) {
    HashValue hash = Hashes.read(call);
    call.reply().map(hash.liveSize());
    hash.forEach(field -> ElementReplies.write(call.reply(), field, /* withValue= */ true));
  }

  private static void list(Call call, Function<Element, Bytes> part) {
    HashValue hash = Hashes.read(call);
    call.reply().array(hash.liveSize());
    hash.forEach(field -> call.reply().bulk(part.apply(field)));
  }

  private static void scan(Call call) {
    ElementReplies.scan(call, ScanCursors.read(call, 2), Hashes.read(call), ValueType.HASH);
  }

  private void draw(Call call) {
    if (call.count() == 2) {
      ElementReplies.randomName(call.reply(), Hashes.read(call), random);
      return;
    }
    long count = ElementReplies.randomCount(call, 2);
    Options options = new Options(call, 3);
    boolean withValues = options.take("WITHVALUES");
    options.end();
    if (withValues && Math.abs(count) > Long.MAX_VALUE / 2) {
      throw new CommandException("ERR value is out of range");
    }
    ElementReplies.random(call, Hashes.read(call), count, withValues, random);
  }
}
