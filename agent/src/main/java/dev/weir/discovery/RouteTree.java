package dev.weir.discovery;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Groups requests into a bounded number of routes. Nodes are only ever added, under the tree's
 * lock, so finding a known route takes no lock and allocates nothing.
 */
final class RouteTree<T> {
  static final int MAX_NODES = 1500;
  static final int MAX_LITERAL_CHILDREN = 50;

  private static final int MAX_ROOT_LITERAL_CHILDREN = 200;
  private static final int MAX_DEPTH = 8;

  /** Requests with any other method match no generated rule. */
  private static final List<String> METHODS =
      Arrays.asList("GET", "POST", "PUT", "PATCH", "DELETE");

  private static final class Node<T> {
    final List<String> parts;
    final String segment;
    final List<Node<T>> literalChildren = new CopyOnWriteArrayList<>();
    volatile @Nullable Node<T> idChild;
    volatile @Nullable Node<T> overflowChild;

    /**
     * The route for paths that end at this node. {@link #prefixRoute} is for longer paths when the
     * tree cannot grow.
     */
    volatile @Nullable T exactRoute;

    volatile @Nullable T prefixRoute;

    Node(List<String> parentParts, String segment) {
      this.segment = segment;
      parts = appendPart(parentParts, segment);
    }

    boolean canAddLiteralChild() {
      return literalChildren.size()
          < (parts.size() == 1 ? MAX_ROOT_LITERAL_CHILDREN : MAX_LITERAL_CHILDREN);
    }

    @Nullable Node<T> findChild(String path, int start, int end, boolean isLiteral) {
      if (!isLiteral) {
        return idChild;
      }
      for (int i = 0; i < literalChildren.size(); i++) {
        Node<T> child = literalChildren.get(i);
        if (child.segment.length() == end - start && path.startsWith(child.segment, start)) {
          return child;
        }
      }
      return overflowChild;
    }
  }

  private final List<Node<T>> roots = new ArrayList<>();
  private final Function<List<String>, T> routeFactory;
  private volatile int nodeCount;

  RouteTree(Function<List<String>, T> routeFactory) {
    this.routeFactory = routeFactory;
    for (String method : METHODS) {
      roots.add(new Node<>(Collections.emptyList(), method));
    }
  }

  @Nullable T getOrAddRoute(String method, String path) {
    int rootIndex = METHODS.indexOf(method.equals("HEAD") ? "GET" : method);
    if (rootIndex < 0) {
      return null;
    }
    Node<T> node = roots.get(rootIndex);
    for (int start = 1; start < path.length(); ) {
      int slashIndex = path.indexOf('/', start);
      int end = slashIndex < 0 ? path.length() : slashIndex;
      boolean isLiteral = PathSegments.isLiteral(path, start, end);
      Node<T> child = node.findChild(path, start, end, isLiteral);
      if (child == null && node.parts.size() <= MAX_DEPTH && nodeCount < MAX_NODES) {
        child = getOrAddChild(node, path, start, end, isLiteral);
      }
      if (child == null) {
        T prefixRoute = node.prefixRoute;
        return prefixRoute != null ? prefixRoute : getOrCreatePrefixRoute(node);
      }
      node = child;
      start = end + 1;
    }
    T exactRoute = node.exactRoute;
    return exactRoute != null ? exactRoute : getOrCreateExactRoute(node);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only under the lock.
  private synchronized @Nullable Node<T> getOrAddChild(
      Node<T> node, String path, int start, int end, boolean isLiteral) {
    Node<T> child = node.findChild(path, start, end, isLiteral);
    if (child != null || nodeCount == MAX_NODES) {
      return child;
    }
    nodeCount++;
    if (!isLiteral) {
      child = new Node<>(node.parts, PathSegments.ID);
      node.idChild = child;
    } else if (node.canAddLiteralChild()) {
      child = new Node<>(node.parts, path.substring(start, end));
      node.literalChildren.add(child);
    } else {
      child = new Node<>(node.parts, PathSegments.ANY_LITERAL);
      node.overflowChild = child;
    }
    return child;
  }

  private synchronized T getOrCreateExactRoute(Node<T> node) {
    if (node.exactRoute == null) {
      // The path / is one empty segment, which a * matches.
      node.exactRoute =
          routeFactory.apply(node.parts.size() > 1 ? node.parts : appendPart(node.parts, ""));
    }
    return node.exactRoute;
  }

  private synchronized T getOrCreatePrefixRoute(Node<T> node) {
    if (node.prefixRoute == null) {
      node.prefixRoute = routeFactory.apply(appendPart(node.parts, PathSegments.REMAINDER));
    }
    return node.prefixRoute;
  }

  private static List<String> appendPart(List<String> parts, String part) {
    List<String> result = new ArrayList<>(parts.size() + 1);
    result.addAll(parts);
    result.add(part);
    return result;
  }
}
