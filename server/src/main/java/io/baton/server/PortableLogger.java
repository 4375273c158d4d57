package io.baton.server;

import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;
import org.slf4j.helpers.FormattingTuple;
import org.slf4j.helpers.MessageFormatter;

/**
 * Reduces a logger to two methods. SLF4J 2 has such a class, but an embedded node runs with the
 * application's SLF4J, and Jedis brings version 1.7.
 */
@SuppressWarnings("deprecation")
abstract class PortableLogger extends org.slf4j.helpers.MarkerIgnoringBase {
  abstract boolean logs(Level level);

  abstract void write(Level level, String message, @Nullable Throwable cause);

  private void log(Level level, String pattern, @Nullable Object... arguments) {
    if (logs(level)) {
      FormattingTuple entry = MessageFormatter.arrayFormat(pattern, arguments);
      write(level, String.valueOf(entry.getMessage()), entry.getThrowable());
    }
  }

  @Override
  public boolean isTraceEnabled() {
    return logs(Level.TRACE);
  }

  @Override
  public void trace(String message) {
    log(Level.TRACE, message);
  }

  @Override
  public void trace(String pattern, @Nullable Object argument) {
    log(Level.TRACE, pattern, argument);
  }

  @Override
  public void trace(String pattern, @Nullable Object first, @Nullable Object second) {
    log(Level.TRACE, pattern, first, second);
  }

  @Override
  public void trace(String pattern, @Nullable Object... arguments) {
    log(Level.TRACE, pattern, arguments);
  }

  @Override
  public void trace(String message, Throwable cause) {
    log(Level.TRACE, message, cause);
  }

  @Override
  public boolean isDebugEnabled() {
    return logs(Level.DEBUG);
  }

  @Override
  public void debug(String message) {
    log(Level.DEBUG, message);
  }

  @Override
  public void debug(String pattern, @Nullable Object argument) {
    log(Level.DEBUG, pattern, argument);
  }

  @Override
  public void debug(String pattern, @Nullable Object first, @Nullable Object second) {
    log(Level.DEBUG, pattern, first, second);
  }

  @Override
  public void debug(String pattern, @Nullable Object... arguments) {
    log(Level.DEBUG, pattern, arguments);
  }

  @Override
  public void debug(String message, Throwable cause) {
    log(Level.DEBUG, message, cause);
  }

  @Override
  public boolean isInfoEnabled() {
    return logs(Level.INFO);
  }

  @Override
  public void info(String message) {
    log(Level.INFO, message);
  }

  @Override
  public void info(String pattern, @Nullable Object argument) {
    log(Level.INFO, pattern, argument);
  }

  @Override
  public void info(String pattern, @Nullable Object first, @Nullable Object second) {
    log(Level.INFO, pattern, first, second);
  }

  @Override
  public void info(String pattern, @Nullable Object... arguments) {
    log(Level.INFO, pattern, arguments);
  }

  @Override
  public void info(String message, Throwable cause) {
    log(Level.INFO, message, cause);
  }

  @Override
  public boolean isWarnEnabled() {
    return logs(Level.WARN);
  }

  @Override
  public void warn(String message) {
    log(Level.WARN, message);
  }

  @Override
  public void warn(String pattern, @Nullable Object argument) {
    log(Level.WARN, pattern, argument);
  }

  @Override
  public void warn(String pattern, @Nullable Object first, @Nullable Object second) {
    log(Level.WARN, pattern, first, second);
  }

  @Override
  public void warn(String pattern, @Nullable Object... arguments) {
    log(Level.WARN, pattern, arguments);
  }

  @Override
  public void warn(String message, Throwable cause) {
    log(Level.WARN, message, cause);
  }

  @Override
  public boolean isErrorEnabled() {
    return logs(Level.ERROR);
  }

  @Override
  public void error(String message) {
    log(Level.ERROR, message);
  }

  @Override
  public void error(String pattern, @Nullable Object argument) {
    log(Level.ERROR, pattern, argument);
  }

  @Override
  public void error(String pattern, @Nullable Object first, @Nullable Object second) {
    log(Level.ERROR, pattern, first, second);
  }

  @Override
  public void error(String pattern, @Nullable Object... arguments) {
    log(Level.ERROR, pattern, arguments);
  }

  @Override
  public void error(String message, Throwable cause) {
    log(Level.ERROR, message, cause);
  }
}
