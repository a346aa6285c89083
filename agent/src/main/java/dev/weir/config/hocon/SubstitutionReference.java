package dev.weir.config.hocon;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A substitution: {@code ${a.b}} or {@code ${?A}}. */
public final class SubstitutionReference {
  final List<String> path;
  final boolean optional;

  /** The block that its file is included in, which HOCON searches before the root. */
  final SyntaxNode base;

  /** The setting that it refers to, if that is a different setting and is explicitly defined. */
  @Nullable SyntaxNode target;

  /** Substitutions in the target's ancestors, which may contribute to the target's value. */
  final List<SubstitutionReference> ancestorReferences = new ArrayList<>(0);

  /** The value of the environment variable, if no setting has this name. */
  @Nullable String environmentValue;

  /** Whether it refers to an earlier value of the setting that contains it. */
  boolean refersToPreviousValue;

  SubstitutionReference(List<String> path, boolean optional, SyntaxNode base) {
    this.path = path;
    this.optional = optional;
    this.base = base;
  }

  String getName() {
    return String.join(".", path);
  }

  /**
   * Returns the setting at this path relative to {@code block}, or null if none has been parsed
   * yet.
   */
  @Nullable SyntaxNode findTarget(SyntaxNode block) {
    SyntaxNode node = block;
    for (int i = 0; node != null && i < path.size(); i++) {
      node = node.children.get(path.get(i));
    }
    return node;
  }

  boolean isUnset() {
    return environmentValue == null
        && !refersToPreviousValue
        && ancestorReferences.isEmpty()
        && (target == null || target.resolvesToNothing());
  }

  @Override
  public String toString() {
    return "${" + (optional ? "?" : "") + getName() + "}";
  }
}
