package dev.weir.rule;

/** A call's priority under {@code concurrency = auto}. Lower ranks are shed first. */
public enum Priority {
  SHED_FIRST(0),
  NORMAL(1),
  SHED_LAST(2);

  public final int rank;

  Priority(int rank) {
    this.rank = rank;
  }
}
