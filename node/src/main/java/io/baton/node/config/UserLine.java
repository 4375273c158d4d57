package io.baton.node.config;

import java.util.List;

/**
 * A {@code user} line of the configuration.
 *
 * @param words the user's name, and then its rules
 * @param source the file that has the line, or empty for an argument
 * @param included whether that is another file than the one that CONFIG REWRITE replaces
 */
public record UserLine(List<String> words, String source, boolean included) {}
