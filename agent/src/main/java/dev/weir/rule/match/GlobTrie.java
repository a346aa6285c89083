package dev.weir.rule.match;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds the wildcard patterns that match a text in one traversal. Patterns share common prefixes,
 * so the cost depends on the text's length and barely on the number of patterns. Long traversals
 * are memoized, so that no wildcard is tried twice at one position and no input takes exponential
 * time.
 *
 * <p>Populate it on one thread, then publish it safely. Lookups do not modify it.
 */
public final class GlobTrie<V> {
  private final Node<V> root = new Node<>("");
  private int wildcardCount;

  /**
   * Patterns without a wildcard. With thousands of them, a hash table has fewer cache misses than
   * the trie.
   */
  private final Map<String, Node<V>> exactNodes = new HashMap<>(0);

  /** Adds a pattern compiled by {@link Glob}. */
  public void add(String glob, V value) {
    Node<V> node =
        findLiteralEnd(glob, 0) == glob.length() ? getOrCreateExactNode(glob) : insertNodes(glob);
    if (node.values.isEmpty()) {
      node.values = new ArrayList<>(1);
    }
    node.values.add(value);
  }

  private Node<V> getOrCreateExactNode(String text) {
    exactNodes.putIfAbsent(text, new Node<>(text));
    return Objects.requireNonNull(exactNodes.get(text));
  }

  private static int findLiteralEnd(String glob, int start) {
    int end = start;
    while (end < glob.length() && !Glob.isWildcard(glob.charAt(end))) {
      end++;
    }
    return end;
  }

  private Node<V> insertNodes(String glob) {
    Node<V> node = root;
    int position = 0;
    while (position < glob.length()) {
      char c = glob.charAt(position);
      if (Glob.isWildcard(c)) {
        node = node.getOrCreateWildcardChild(c);
        if (node.wildcardIndex < 0) {
          node.wildcardIndex = wildcardCount++;
        }
        position++;
      } else {
        node =
            node.getOrCreateLiteralChild(glob.substring(position, findLiteralEnd(glob, position)));
        position += node.label.length();
      }
    }
    return node;
  }

  /** The values of the patterns that match the whole text. The caller must not change the list. */
  public List<V> find(String text) {
    Node<V> exactMatch = exactNodes.isEmpty() ? null : exactNodes.get(text);
    if (wildcardCount == 0) {
      return exactMatch == null ? Collections.emptyList() : exactMatch.values;
    }
    Traversal<V> traversal = new Traversal<>(text, wildcardCount);
    if (exactMatch != null) {
      traversal.addMatch(exactMatch);
    }
    traversal.matchFrom(root, 0);
    return traversal.matchedValues;
  }

  private static final class Node<V> {
    private static final char[] NO_FIRST_CHARS = {};
    private static final Node<?>[] NO_LITERALS = {};

    /** The literal text on the edge to this node. Empty if the edge is a wildcard. */
    String label;

    /** Parallel to {@link #literalChildren}: the first character of each label. */
    char[] firstChars = NO_FIRST_CHARS;

    @SuppressWarnings("unchecked")
    Node<V>[] literalChildren = (Node<V>[]) NO_LITERALS;

    /** Indexed by wildcard kind. Null if no wildcard follows. */
    @Nullable List<@Nullable Node<V>> wildcardChildren;

    List<V> values = Collections.emptyList();

    /** This node's index among the nodes that follow a wildcard, or -1. */
    int wildcardIndex = -1;

    Node(String label) {
      this.label = label;
    }

    int indexOf(char firstChar) {
      for (int i = 0; i < firstChars.length; i++) {
        if (firstChars[i] == firstChar) {
          return i;
        }
      }
      return -1;
    }

    boolean isLeaf() {
      return firstChars.length == 0 && wildcardChildren == null;
    }

    /** Returns the only child if it is a literal and no pattern ends here, or else null. */
    @Nullable Node<V> getOnlyLiteralChild() {
      return firstChars.length == 1 && wildcardChildren == null && values.isEmpty()
          ? literalChildren[0]
          : null;
    }

    /**
     * Returns whether this node is followed only by a wildcard that matches all that {@code
     * previousWildcard} can.
     */
    boolean hasOnlySubsumingWildcard(char previousWildcard) {
      if (wildcardChildren == null || firstChars.length > 0 || !values.isEmpty()) {
        return false;
      }
      for (int kind = 1; kind < Glob.WILDCARD_KINDS; kind++) {
        boolean subsumes =
            Glob.ANY + kind == previousWildcard && previousWildcard == Glob.IN_SEGMENT;
        if (wildcardChildren.get(kind) != null && !subsumes) {
          return false;
        }
      }
      return true;
    }

    Node<V> getOrCreateWildcardChild(char wildcard) {
      if (wildcardChildren == null) {
        wildcardChildren = new ArrayList<>(Collections.nCopies(Glob.WILDCARD_KINDS, null));
      }
      Node<V> child = wildcardChildren.get(wildcard - Glob.ANY);
      if (child == null) {
        child = new Node<>("");
        wildcardChildren.set(wildcard - Glob.ANY, child);
      }
      return child;
    }

    /**
     * Returns the child whose label is a prefix of {@code literal}, splitting a child that shares
     * only part of its label.
     */
    Node<V> getOrCreateLiteralChild(String literal) {
      int index = indexOf(literal.charAt(0));
      if (index < 0) {
        return addLiteralChild(new Node<>(literal));
      }
      Node<V> child = literalChildren[index];
      int commonLength = 0;
      while (commonLength < Math.min(literal.length(), child.label.length())
          && literal.charAt(commonLength) == child.label.charAt(commonLength)) {
        commonLength++;
      }
      if (commonLength == child.label.length()) {
        return child;
      }
      Node<V> prefixNode = new Node<>(literal.substring(0, commonLength));
      child.label = child.label.substring(commonLength);
      prefixNode.addLiteralChild(child);
      literalChildren[index] = prefixNode;
      return prefixNode;
    }

    private Node<V> addLiteralChild(Node<V> child) {
      literalChildren = Arrays.copyOf(literalChildren, literalChildren.length + 1);
      literalChildren[literalChildren.length - 1] = child;
      firstChars = (String.valueOf(firstChars) + child.label.charAt(0)).toCharArray();
      return child;
    }
  }

  private static final class Traversal<V> {
    /** Typical lookups visit fewer wildcards than this, and so allocate no memo table. */
    private static final int MEMOIZATION_THRESHOLD = 16;

    private final String text;
    private int visitedWildcardCount;
    private final int wildcardCount;

    /**
     * Indexed by {@code wildcardIndex}: the first position that the wildcard has not been tried
     * from. Positions are tried in ascending order.
     */
    private int @Nullable [] firstUntriedPositions;

    List<V> matchedValues = Collections.emptyList();
    private @Nullable Node<V> firstMatch;
    private @Nullable IdentityHashMap<Node<V>, Boolean> laterMatches;

    Traversal(String text, int wildcardCount) {
      this.text = text;
      this.wildcardCount = wildcardCount;
    }

    void matchFrom(Node<V> startNode, int startPosition) {
      Node<V> node = startNode;
      int position = startPosition;
      while (true) {
        List<@Nullable Node<V>> wildcardChildren = node.wildcardChildren;
        for (int kind = 0; wildcardChildren != null && kind < Glob.WILDCARD_KINDS; kind++) {
          Node<V> wildcardNode = wildcardChildren.get(kind);
          if (wildcardNode != null) {
            matchWildcard((char) (Glob.ANY + kind), wildcardNode, position);
          }
        }
        if (position == text.length()) {
          addMatch(node);
          return;
        }
        int index = node.indexOf(text.charAt(position));
        if (index < 0) {
          return;
        }
        node = node.literalChildren[index];
        if (node.label.length() > 1 && !text.startsWith(node.label, position)) {
          return;
        }
        position += node.label.length();
      }
    }

    /**
     * Continues matching from {@code wildcardNode} at every position where {@code wildcard} can
     * end.
     */
    private void matchWildcard(char wildcard, Node<V> wildcardNode, int startPosition) {
      int length = text.length();
      if (firstUntriedPositions != null
          && startPosition < firstUntriedPositions[wildcardNode.wildcardIndex]) {
        return;
      }
      if (wildcard == Glob.SEGMENTS
          && startPosition < length
          && text.charAt(startPosition) != '/') {
        return;
      }
      int maxEnd =
          wildcard == Glob.ANY || wildcard == Glob.SEGMENTS
              ? length
              : findSegmentEnd(startPosition);
      if (wildcard == Glob.SEGMENT && maxEnd == startPosition) {
        return;
      }
      if (wildcardNode.isLeaf()) {
        if (maxEnd == length) {
          addMatch(wildcardNode);
        }
        return;
      }
      memoize(wildcardNode, maxEnd);
      Node<V> literal = wildcardNode.getOnlyLiteralChild();
      int position = wildcard == Glob.SEGMENT ? maxEnd : startPosition;
      if (literal != null && literal.isLeaf() && wildcard != Glob.SEGMENTS) {
        // The literal ends the pattern, so it can only match a suffix of the text.
        position = Math.max(position, length - literal.label.length());
      }
      while (position <= maxEnd) {
        if (literal == null) {
          matchFrom(wildcardNode, position);
        } else if (position < length
            && text.charAt(position) == wildcardNode.firstChars[0]
            && text.startsWith(literal.label, position)) {
          matchFrom(literal, position + literal.label.length());
          if (literal.hasOnlySubsumingWildcard(wildcard)) {
            // A later occurrence of the literal cannot produce a new match.
            return;
          }
        }
        position =
            wildcard == Glob.SEGMENTS && position < length
                ? findSegmentEnd(position + 1)
                : position + 1;
      }
    }

    private int findSegmentEnd(int startPosition) {
      int slashIndex = text.indexOf('/', startPosition);
      return slashIndex < 0 ? text.length() : slashIndex;
    }

    private void memoize(Node<V> wildcardNode, int maxEnd) {
      if (firstUntriedPositions == null && ++visitedWildcardCount > MEMOIZATION_THRESHOLD) {
        firstUntriedPositions = new int[wildcardCount];
      }
      if (firstUntriedPositions != null) {
        firstUntriedPositions[wildcardNode.wildcardIndex] = maxEnd + 1;
      }
    }

    private void addMatch(Node<V> node) {
      if (node.values.isEmpty() || node == firstMatch) {
        return;
      }
      if (firstMatch == null) {
        firstMatch = node;
        matchedValues = node.values;
        return;
      }
      if (laterMatches == null) {
        laterMatches = new IdentityHashMap<>(4);
        matchedValues = new ArrayList<>(matchedValues);
      }
      if (laterMatches.put(node, true) == null) {
        matchedValues.addAll(node.values);
      }
    }
  }
}
