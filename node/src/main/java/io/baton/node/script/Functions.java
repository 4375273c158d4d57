package io.baton.node.script;

import static java.util.Objects.requireNonNull;

import io.baton.node.call.CommandException;
import io.baton.node.host.Environment;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A set of libraries. They share one machine, and so one limit of memory. */
public final class Functions {
  private final ScriptMemory memory;
  private final Environment environment;
  private final Map<String, Library> libraries = new TreeMap<>();
  private final Map<String, Program> programs = new HashMap<>();
  private @Nullable LibraryLoader loader;

  Functions(ScriptMemory memory, Environment environment) {
    this.memory = memory;
    this.environment = environment;
  }

  public static String nameOf(String code) {
    return LibraryLoader.nameOf(code);
  }

  /** In the order of their names. */
  public List<Library> libraries() {
    return List.copyOf(libraries.values());
  }

  public List<byte[]> codes() {
    return libraries.values().stream().map(library -> LuaText.bytes(library.code())).toList();
  }

  public int functionCount() {
    return programs.size();
  }

  /** The memory of the libraries' machine, garbage included. */
  public long engineBytes() {
    return loader == null ? 0 : loader.usedBytes();
  }

  long keptBytes() {
    return loader == null ? 0 : loader.keptBytes();
  }

  public @Nullable Library library(String name) {
    return libraries.get(name);
  }

  public @Nullable Program find(String function) {
    return programs.get(Library.Registration.key(function));
  }

  /** Adds all of these libraries, or none. */
  public void load(List<String> codes, boolean replace) {
    if (loader == null) {
      loader = new LibraryLoader(memory, environment);
    }
    Map<String, Library> loaded = new LinkedHashMap<>();
    try {
      for (String code : codes) {
        String name = nameOf(code);
        if (loaded.containsKey(name) || (!replace && libraries.containsKey(name))) {
          throw new CommandException("ERR Library '" + name + "' already exists");
        }
        loaded.put(name, loader.load(name, code));
      }
      requireDistinctFunctions(loaded);
    } catch (CommandException e) {
      loaded.values().forEach(loader::release);
      throw e;
    }
    loaded.keySet().forEach(this::delete);
    libraries.putAll(loaded);
    for (Library library : loaded.values()) {
      library.functions().forEach(function -> programs.put(function.key(), function.program()));
    }
  }

  /** Returns whether there was such a library. */
  public boolean delete(String name) {
    Library library = libraries.remove(name);
    if (library != null) {
      library.functions().forEach(function -> programs.remove(function.key()));
      requireNonNull(loader).release(library);
    }
    return library != null;
  }

  private void requireDistinctFunctions(Map<String, Library> loaded) {
    Set<String> replaced = new HashSet<>();
    for (String name : loaded.keySet()) {
      Library old = libraries.get(name);
      if (old != null) {
        old.functions().forEach(function -> replaced.add(function.key()));
      }
    }
    Set<String> added = new HashSet<>();
    for (Library library : loaded.values()) {
      for (Library.Registration function : library.functions()) {
        String key = function.key();
        if (!added.add(key) || (programs.containsKey(key) && !replaced.contains(key))) {
          throw new CommandException(
              "ERR Function " + function.program().name() + " already exists");
        }
      }
    }
  }
}
