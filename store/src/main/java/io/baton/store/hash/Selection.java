package io.baton.store.hash;

import io.baton.store.memory.LongStack;
import java.util.function.Consumer;

/** Some elements of a hash or set, at 8 bytes each. It is valid until the value changes. */
public final class Selection {
  private final UnorderedValue value;
  private final LongStack handles = new LongStack();

  Selection(UnorderedValue value) {
    this.value = value;
  }

  /** Adds an element of the value that this selection came from. */
  public void add(Element element) {
    handles.push(element.handle());
  }

  public int size() {
    return handles.size();
  }

  public void forEach(Consumer<Element> visitor) {
    ElementForm form = value.form();
    for (int i = 0; i < handles.size(); i++) {
      visitor.accept(value.at(form, handles.get(i)));
    }
  }

  long handle(int index) {
    return handles.get(index);
  }
}
