package dev.weir.rule;

import dev.weir.rule.match.CallPattern;
import java.util.Collections;
import java.util.List;

/**
 * A kind of call that rules can guard, and what its rules may say. Code outside a type's package
 * asks for a capability and never tests which type it has.
 *
 * <p>Each type is a singleton that extends the engine's {@code GuardedTarget}. {@code toString}
 * returns the name of its setting in a rule.
 */
public abstract class TargetType {
  /** The application's side of a call. */
  protected enum Role {
    SERVER,
    CLIENT,
    IN_PROCESS
  }

  private final String name;
  private final Role role;

  protected TargetType(String name, Role role) {
    this.name = name;
    this.role = role;
  }

  /** Throws {@link IllegalArgumentException} with a hint if {@code text} is invalid. */
  public abstract CallPattern parsePattern(String text);

  /**
   * Whether the application receives the calls. Rules may have a {@code deadline} but no {@code
   * timeout} or {@code retry}, and a fallback replaces only a rejection.
   */
  public final boolean isServer() {
    return role == Role.SERVER;
  }

  /**
   * Whether the calls go to a remote host or database, which the key {@code host} names and
   * breakers partition by. Rules may have a {@code timeout} but no {@code deadline}.
   */
  public final boolean isClient() {
    return role == Role.CLIENT;
  }

  /**
   * Whether a call is a method of the application. It has arguments, its guards are reentrant, and
   * its timeout bounds the calls nested in it.
   */
  public final boolean runsApplicationCode() {
    return role == Role.IN_PROCESS;
  }

  /** Whether calls have a path, headers and a status, and patterns are {@code HttpPattern}s. */
  public boolean isHttp() {
    return false;
  }

  /**
   * Whether calls are statements or connection attempts, selected by {@code on} and {@code sql}.
   */
  public boolean executesSql() {
    return false;
  }

  /** Whether a limit may add {@code headers} to the application's response. */
  public boolean sendsResponses() {
    return false;
  }

  /** Whether rules may have {@code send-deadline}. */
  public boolean propagatesDeadline() {
    return false;
  }

  /** Whether a limit with no {@code algorithm} or {@code burst} is a sliding window. */
  public boolean prefersSlidingWindow() {
    return false;
  }

  /** Returns the forms that a rule's {@code fallback} may have. */
  public List<FallbackForm> getFallbackForms() {
    return Collections.emptyList();
  }

  /** Returns the validation error for a {@code fallback}, if the type has no fallback form. */
  public String describeUnsupportedFallback() {
    return "does nothing on " + name + " rules; put it on a method rule";
  }

  @Override
  public final String toString() {
    return name;
  }
}
