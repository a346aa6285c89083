package dev.weir.rule.match;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the patterns that match a request. Holds inbound patterns or outbound ones, never both. */
public final class RouteIndex<V> {
  /** A pattern and its associated value. Entries sort in insertion order. */
  public static final class Entry<V> implements Comparable<Entry<V>> {
    public final HttpPattern pattern;
    public final V value;

    public final int insertionIndex;

    private Entry(HttpPattern pattern, V value, int insertionIndex) {
      this.insertionIndex = insertionIndex;
      this.pattern = pattern;
      this.value = value;
    }

    @Override
    public int compareTo(Entry<V> other) {
      return Integer.compare(insertionIndex, other.insertionIndex);
    }
  }

  private final GlobTrie<Entry<V>> inboundPaths = new GlobTrie<>();
  private final GlobTrie<GlobTrie<Entry<V>>> hosts = new GlobTrie<>();
  private final Map<String, GlobTrie<Entry<V>>> pathsByHost = new HashMap<>();
  private int patternCount;

  public void add(HttpPattern pattern, V value) {
    GlobTrie<Entry<V>> paths =
        pattern.host.isEmpty() ? inboundPaths : pathsByHost.get(pattern.host);
    if (paths == null) {
      paths = new GlobTrie<>();
      pathsByHost.put(pattern.host, paths);
      hosts.add(Glob.compileText(pattern.host), paths);
    }
    paths.add(pattern.path.glob, new Entry<>(pattern, value, patternCount++));
  }

  /** The caller must not modify a result with fewer than two entries, because it may be shared. */
  public List<Entry<V>> find(HttpRoute route) {
    if (pathsByHost.isEmpty()) {
      return filterCandidates(inboundPaths.find(route.getPath()), route);
    }
    List<Entry<V>> candidates = new ArrayList<>(2);
    for (GlobTrie<Entry<V>> paths : hosts.find(route.getHost())) {
      candidates.addAll(paths.find(route.getPath()));
    }
    return filterCandidates(candidates, route);
  }

  private static <V> List<Entry<V>> filterCandidates(List<Entry<V>> candidates, HttpRoute route) {
    if (candidates.isEmpty()) {
      return candidates;
    }
    if (candidates.size() == 1) {
      return candidates.get(0).pattern.matchesMethodSchemeAndPort(route)
          ? candidates
          : Collections.emptyList();
    }
    List<Entry<V>> matches = new ArrayList<>(candidates.size());
    for (Entry<V> candidate : candidates) {
      if (candidate.pattern.matchesMethodSchemeAndPort(route)) {
        matches.add(candidate);
      }
    }
    return matches;
  }
}
