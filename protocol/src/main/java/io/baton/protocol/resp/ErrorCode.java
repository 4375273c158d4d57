package io.baton.protocol.resp;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;

/** The first word of an error reply, which says what kind of error it is. */
public enum ErrorCode {
  ASK,
  BUSY,
  BUSYGROUP,
  BUSYKEY,
  CLUSTERDOWN,
  CROSSSLOT,
  DENIED,
  ERR,
  EXECABORT,
  INVALIDOBJ,
  IOERR,
  LOADING,
  MASTERDOWN,
  MISCONF,
  MOVED,
  NOAUTH,
  NOGROUP,
  NOMASTERLINK,
  NOPERM,
  NOPROTO,
  NOREPLICAS,
  NOSCRIPT,
  NOTBUSY,
  OOM,
  READONLY,
  REDIRECT,
  TRYAGAIN,
  UNBLOCKED,
  UNKILLABLE,
  WRONGPASS,
  WRONGTYPE,
  /** Any other first word, such as a script or another server may choose. It is never sent. */
  OTHER;

  private static final Map<String, ErrorCode> BY_WORD =
      Arrays.stream(values()).collect(Collectors.toUnmodifiableMap(Enum::name, code -> code));

  /** The code that an error's message starts with. */
  public static ErrorCode of(String message) {
    int space = message.indexOf(' ');
    return BY_WORD.getOrDefault(space < 0 ? message : message.substring(0, space), OTHER);
  }

  /** The message of an error with this code, as it goes on the wire. */
  public String message(String detail) {
    if (this == OTHER) {
      throw new IllegalStateException("OTHER has no wire form");
    }
    return name() + " " + detail;
  }

  public Reply.Failure reply(String detail) {
    return new Reply.Failure(message(detail));
  }
}
