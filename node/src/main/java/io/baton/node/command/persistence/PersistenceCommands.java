package io.baton.node.command.persistence;

import io.baton.node.aof.AppendOnlyFile;
import io.baton.node.call.Call;
import io.baton.node.call.CommandException;
import io.baton.node.call.Handlers;
import io.baton.node.call.Replies;
import io.baton.node.client.Connection;
import io.baton.node.client.Connection.Deferred;
import io.baton.node.config.ShutdownFlag;
import io.baton.node.eval.ScriptRunner;
import io.baton.node.host.BusyScript;
import io.baton.node.host.Environment;
import io.baton.node.role.PairNotes;
import io.baton.node.role.Shutdown;
import io.baton.node.snapshot.Saver;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Stream;

/** SAVE, BGSAVE, BGREWRITEAOF, LASTSAVE and SHUTDOWN. */
public final class PersistenceCommands {

  private final Environment environment;
  private final Saver saver;
  private final AppendOnlyFile appendOnlyFile;
  private final BusyScript busyScript;
  private final ScriptRunner scriptRunner;
  private final Shutdown shutdown;
  private final PairNotes pairNotes;

  public PersistenceCommands(
      Environment environment,
      Saver saver,
      AppendOnlyFile appendOnlyFile,
      Shutdown shutdown,
      BusyScript busyScript,
      ScriptRunner scriptRunner,
      PairNotes pairNotes) {
    this.shutdown = shutdown;
    this.pairNotes = pairNotes;
    this.environment = environment;
    this.saver = saver;
    this.appendOnlyFile = appendOnlyFile;
    this.busyScript = busyScript;
    this.scriptRunner = scriptRunner;
  }

  public void addTo(Handlers handlers) {
    handlers
        .add("save", this::save)
        .add("bgsave", this::backgroundSave)
        .add("bgrewriteaof", this::rewrite)
        .add("lastsave", call -> call.reply().integer(saver.lastSaveSeconds()))
        .add("shutdown", this::shutdown);
  }

  /** Only the caller waits: other clients are served during the save. */
  private void save(Call call) {
    requireNoSave();
    Deferred deferred = Connection.of(call).defer();
    saver.save(() -> deferred.reply(Replies::ok), cause -> deferred.fail("ERR " + cause));
  }

  private void backgroundSave(Call call) {
    if (call.count() == 2 && call.is(1, "CANCEL")) {
      if (!saver.isSaving()) {
        throw new CommandException(
            "ERR Background saving is currently not in progress or scheduled");
      }
      saver.cancel();
      call.reply().status("Background saving cancelled");
    } else if (call.count() == 1 || (call.count() == 2 && call.is(1, "SCHEDULE"))) {
      requireNoSave();
      saver.save();
      call.reply().status("Background saving started");
    } else {
      throw CommandException.syntax();
    }
  }

  private void rewrite(Call call) {
    if (appendOnlyFile.isRewriting()) {
      throw new CommandException("ERR Background append only file rewriting already in progress");
    }
    appendOnlyFile.requestRewrite();
    call.reply().status("Background append only file rewriting started");
  }

  private void requireNoSave() {
    if (saver.isSavingOnRequest()) {
      throw new CommandException("ERR Background save already in progress");
    }
  }

  /** Data that a script has half changed must be neither saved nor waited for. */
  private void abandonScript(Call call) {
    if (call.texts(1).stream().noneMatch("NOSAVE"::equalsIgnoreCase)) {
      throw scriptRunner.busy();
    }
    Connection.of(call).defer();
    environment.log().warn("Stopped in the middle of a script");
    environment.host().stopped();
  }

  private void shutdown(Call call) {
    if (busyScript.isOn()) {
      abandonScript(call);
      return;
    }
    if (call.count() == 2 && call.is(1, "ABORT")) {
      if (!shutdown.abort()) {
        throw new CommandException("ERR No shutdown in progress.");
      }
      call.reply().ok();
      return;
    }
    Set<ShutdownFlag> options = EnumSet.noneOf(ShutdownFlag.class);
    for (String word : call.texts(1)) {
      options.add(
          Stream.of(ShutdownFlag.values())
              .filter(flag -> flag.name().equalsIgnoreCase(word))
              .findAny()
              .orElseThrow(CommandException::syntax));
    }
    if (options.containsAll(Set.of(ShutdownFlag.SAVE, ShutdownFlag.NOSAVE))) {
      throw CommandException.syntax();
    }
    Deferred deferred = Connection.of(call).defer();
    if (options.contains(ShutdownFlag.NOSAVE)) {
      pairNotes.discard();
    }
    shutdown.begin(options, _ -> deferred.fail("ERR Errors trying to SHUTDOWN. Check logs."));
  }
}
