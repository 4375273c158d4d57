package io.baton.lua.vm;

/** The home of a local variable that an inner function uses. Scripts never see one. */
final class Cell extends Reference {
  private static final int BYTES = 40;

  Value value;

  Cell(Heap heap, Value value) {
    super(heap, BYTES);
    this.value = value;
  }

  @Override
  void trace(Census census) {
    census.add(BYTES);
    census.reach(value);
  }

  @Override
  public String type() {
    return "upvalue";
  }
}
