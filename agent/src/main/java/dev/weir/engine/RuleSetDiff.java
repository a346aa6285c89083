package dev.weir.engine;

import java.util.ArrayList;
import java.util.List;

/** The names of the rules that a reload added, changed and removed. */
public final class RuleSetDiff {
  public final List<String> added = new ArrayList<>();
  public final List<String> changed = new ArrayList<>();
  public final List<String> removed = new ArrayList<>();
}
