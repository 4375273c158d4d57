package io.baton.transfer;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Optional;

/** Reads an RDB or append-only file through, and says what it holds. */
public final class FileCheck {
  private FileCheck() {}

  /** Takes a file, a manifest or its directory, and throws if it is damaged or torn. */
  public static void run(Path file, PrintWriter out) throws IOException {
    Inventory inventory = new Inventory();
    Optional<DataFiles.Tail> tail = DataFiles.at(file).read(inventory, inventory);
    inventory.print(out);
    if (tail.isPresent()) {
      throw new IOException(tail.get() + ". A node cuts that off when it starts");
    }
    out.println(file + " is whole.");
  }
}
