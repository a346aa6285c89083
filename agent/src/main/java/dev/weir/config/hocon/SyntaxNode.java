package dev.weir.config.hocon;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The source location and assignments of a setting or list item, which the HOCON library discards
 * when it merges and substitutes.
 */
public final class SyntaxNode {
  final @Nullable SyntaxNode parent;

  /** Empty for the root and for a list item. */
  public final String name;

  public SourceLocation location;
  public Map<String, SyntaxNode> children = Collections.emptyMap();
  public List<SyntaxNode> items = Collections.emptyList();
  public final List<Assignment> assignments = new ArrayList<>(1);

  /** The last file with a dotted key that has this node as an intermediate segment. */
  @Nullable HoconDocument dottedKeyDocument;

  /** Whether a substitution refers to this node or a descendant. */
  public boolean isReferenced;

  public SyntaxNode(@Nullable SyntaxNode parent, String name, SourceLocation location) {
    this.parent = parent;
    this.name = name;
    this.location = location;
  }

  SyntaxNode getOrCreateChild(String childName, SourceLocation sourceLocation) {
    if (children.isEmpty()) {
      children = new LinkedHashMap<>(4);
    }
    SyntaxNode child = children.get(childName);
    if (child == null) {
      child = new SyntaxNode(this, childName, sourceLocation);
      children.put(childName, child);
    }
    return child;
  }

  SyntaxNode addItem(SourceLocation sourceLocation) {
    if (items.isEmpty()) {
      items = new ArrayList<>(2);
    }
    SyntaxNode item = new SyntaxNode(this, "", sourceLocation);
    items.add(item);
    return item;
  }

  /** Whether this is the top-level {@code rules}. */
  boolean isRulesBlock() {
    return parent != null && parent.parent == null && name.equalsIgnoreCase("rules");
  }

  /**
   * Adds this node and every node that substitutions copy into it to {@code sources}, highest
   * precedence first.
   */
  public void collectSources(List<SyntaxNode> sources) {
    sources.add(this);
    for (int i = assignments.size() - 1; i >= 0; i--) {
      List<SubstitutionReference> references = assignments.get(i).references;
      for (int j = references.size() - 1; j >= 0; j--) {
        SyntaxNode target = references.get(j).target;
        if (target != null) {
          target.collectSources(sources);
        }
      }
    }
  }

  /** Returns whether this node has no value because its variables are unset. */
  public boolean resolvesToNothing() {
    for (Assignment assignment : assignments) {
      if (!assignment.resolvesToNothing()) {
        return false;
      }
    }
    return children.isEmpty();
  }

  /** Returns the unset substitution that omits a part of this node's text, or null. */
  public @Nullable SubstitutionReference findUnsetReference() {
    Assignment effective = findEffectiveAssignment();
    return effective == null ? null : effective.findUnsetReference();
  }

  /**
   * Returns whether an assignment concatenates different types (text, list, block), including
   * substituted values.
   */
  boolean concatenatesMixedTypes() {
    for (Assignment assignment : assignments) {
      if (assignment.partCount > 1 && Integer.bitCount(assignment.getTypeMask()) > 1) {
        return true;
      }
    }
    return false;
  }

  /** Returns {@link Assignment#getTypeMask} for the effective assignment. */
  int getTypeMask() {
    Assignment effective = findEffectiveAssignment();
    return effective != null ? effective.getTypeMask() : children.isEmpty() ? 0 : Assignment.BLOCK;
  }

  private @Nullable Assignment findEffectiveAssignment() {
    for (int i = assignments.size() - 1; i >= 0; i--) {
      if (!assignments.get(i).resolvesToNothing()) {
        return assignments.get(i);
      }
    }
    return null;
  }

  String getPath() {
    return parent == null ? "" : joinPath(parent.getPath(), name);
  }

  public static String joinPath(String path, String name) {
    String segment = name.indexOf('.') < 0 ? name : '"' + name + '"';
    return path.isEmpty() || name.isEmpty() ? path + segment : path + "." + segment;
  }
}
