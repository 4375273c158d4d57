package io.baton.lua.vm;

/** {@code cjson.null}, the only userdata that a script can meet. */
public final class JsonNull extends Value {
  public static final JsonNull INSTANCE = new JsonNull();

  private JsonNull() {}

  @Override
  public String type() {
    return "userdata";
  }

  @Override
  public String text() {
    return "userdata: (nil)";
  }
}
