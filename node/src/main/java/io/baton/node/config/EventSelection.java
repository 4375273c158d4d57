package io.baton.node.config;

/** The letters of notify-keyspace-events, each once and in a fixed order, with A spelled out. */
public record EventSelection(String letters) {
  private static final String ALL = "g$lshzxetd";
  private static final String KNOWN = ALL + "nKEm";

  public boolean has(char letter) {
    return letters.indexOf(letter) >= 0;
  }

  static Syntax<EventSelection> syntax() {
    return Syntax.word(EventSelection::parse, selection -> selection.letters.replace(ALL, "A"));
  }

  private static EventSelection parse(String text) {
    var given = new EventSelection(text.replace("A", ALL));
    Syntax.require(
        given.letters.chars().allMatch(letter -> KNOWN.indexOf(letter) >= 0),
        "Invalid event class character. Use 'Ag$lshzxeKEtmdn'.");
    var letters = new StringBuilder();
    KNOWN.chars().filter(letter -> given.has((char) letter)).forEach(letters::appendCodePoint);
    return new EventSelection(letters.toString());
  }
}
