package io.baton.node.client;

import io.baton.protocol.peer.Capability;
import io.baton.protocol.peer.Maintenance;
import java.util.EnumSet;
import java.util.Set;

/** What a client has said about itself, or shown. A text is empty until it is given. */
public final class ClientLabels {
  public String name = "";
  public String libraryName = "";
  public String libraryVersion = "";

  public final Set<Capability> capabilities = EnumSet.noneOf(Capability.class);

  /** What it has asked for with CLIENT NO-TOUCH and NO-EVICT. */
  public boolean leavesKeysUntouched;

  public boolean exemptFromEviction;

  /** Whether the node led, or was just handing over, when it connected or asked its ROLE. */
  public boolean cameToPrimary;

  /** Whether it came in on the TLS port. */
  boolean encrypted;

  public Maintenance.Wish maintenance = Maintenance.Wish.NOTHING;
  public boolean wasToldToMove;

  /** Whether it has asked for the Lua debugger, and not taken that back. */
  public boolean wantsDebugger;

  ClientLabels() {}
}
