package io.baton.node.role;

import static io.baton.node.config.Directives.DIR;

import io.baton.node.config.Settings;
import io.baton.node.host.Environment;
import io.baton.node.persistence.StateFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A node's membership, and its file. Changes during a save share the next one. */
final class GroupFile {
  private final StateFile file;
  private final List<Runnable> waiting = new ArrayList<>();
  private Membership current = Membership.NONE;
  private Membership durable = Membership.NONE;
  private boolean saving;

  /** The name has the port, since standalone nodes often share a directory. */
  GroupFile(Settings settings, Environment environment) {
    file =
        new StateFile(
            () -> settings.get(DIR).resolve("group-" + settings.peerPort() + ".conf"), environment);
  }

  Path path() {
    return file.file();
  }

  void load() throws IOException {
    String text = file.read();
    current = text == null ? Membership.NONE : Membership.parse(text);
    durable = current;
  }

  Membership get() {
    return current;
  }

  void set(Membership next) {
    current = next;
    proceed();
  }

  boolean isSaved() {
    return !saving;
  }

  /** Runs an action once the file says what {@link #get} does, which may be at once. */
  void whenSaved(Runnable action) {
    waiting.add(action);
    proceed();
  }

  private void proceed() {
    if (saving) {
      return;
    }
    if (current.equals(durable)) {
      List<Runnable> due = List.copyOf(waiting);
      waiting.clear();
      due.forEach(Runnable::run);
      return;
    }
    Membership written = current;
    saving = true;
    file.write(
        written.text(),
        () -> {
          saving = false;
          durable = written;
          proceed();
        });
  }
}
