package dev.weir.rule.match;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A method's signature as declared by its class or by one supertype. */
public final class MethodSignature {
  public final String className;
  public final String name;

  /** Fully qualified names, such as {@code java.lang.String[]}. */
  public final List<String> parameterTypes;

  public MethodSignature(String className, String name, List<String> parameterTypes) {
    this.className = className;
    this.name = name;
    this.parameterTypes = parameterTypes;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MethodSignature && toString().equals(other.toString());
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  @Override
  public String toString() {
    return className + "." + name + "(" + String.join(", ", parameterTypes) + ")";
  }
}
