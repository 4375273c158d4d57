package io.baton.node.role;

import io.baton.runtime.Endpoint;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What a node's group file says.
 *
 * @param group empty for a node that is in none
 * @param primary whom it follows, or empty if it leads
 * @param others the other members
 * @param adopted whether a controller may elect another primary
 */
record Membership(
    String group, long epoch, Optional<Endpoint> primary, List<Endpoint> others, boolean adopted) {
  static final Membership NONE = new Membership("", 0, Optional.empty(), List.of(), false);
  static final int MAX_OTHERS = 64;
  static final Pattern GROUP = Pattern.compile("[\\w-]{1,64}");

  /**
   * Reads what {@link #text} wrote.
   *
   * @throws IllegalArgumentException if it is damaged, or of a newer release
   */
  static Membership parse(String text) {
    var fields = new Fields(text);
    return new Membership(
        fields.text("group", "(" + GROUP + ")?"),
        Long.parseLong(fields.text("epoch", "\\d{1,18}")),
        Fields.addresses(fields.words("primary", "\\S*")).stream().findFirst(),
        Fields.addresses(fields.words("others", ".*")),
        fields.has("adopted") && fields.text("adopted", "(?i)yes|no").equalsIgnoreCase("yes"));
  }

  String text() {
    return """
    version=%s
    group=%s
    epoch=%s
    primary=%s
    others=%s
    adopted=%s
    """
        .formatted(
            Fields.VERSION,
            group,
            epoch,
            primary.map(Endpoint::toString).orElse(""),
            Fields.join(others),
            adopted ? "yes" : "no");
  }

  boolean isMember() {
    return !group.isEmpty();
  }

  Membership at(long newEpoch, Optional<Endpoint> newPrimary) {
    return new Membership(group, newEpoch, newPrimary, others, adopted);
  }

  Membership adopted(boolean now) {
    return new Membership(group, epoch, primary, others, now);
  }
}
