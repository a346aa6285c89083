package dev.weir.engine.jdbc;

/** What a statement may do to the data and to its transaction. {@link SqlClassifier} assigns it. */
public enum SqlStatementType {
  READ,
  /** A session setting or a savepoint. */
  SESSION,
  /** It may write or take a lock, and is atomic. */
  WRITE,
  /** Its SQL or its verb is not known. */
  UNKNOWN,
  /** A batch or several statements: under auto-commit, each part may commit. */
  COMPOUND,
  /** DDL or a procedure, which may commit the transaction on most databases. */
  MAY_COMMIT,
  /** Several statements, of which a later one is a commit. */
  COMPOUND_COMMIT,
  BEGIN,
  COMMIT,
  ROLLBACK,
  ROLLBACK_TO_SAVEPOINT,
  /** Several statements, of which the first is a commit. */
  COMMIT_AND_MORE,
  /** Several statements, of which the first is a rollback. */
  ROLLBACK_AND_MORE,
  LOCK_RELEASE;

  public boolean mayWrite() {
    return this == WRITE || this == UNKNOWN || hasSeveralParts();
  }

  /** Whether a part of it may remain after the transaction is rolled back. */
  boolean mayCommit(boolean hasImplicitCommits) {
    return this == COMPOUND_COMMIT
        || this == COMMIT_AND_MORE
        || this == ROLLBACK_AND_MORE
        || (hasImplicitCommits && (this == MAY_COMMIT || this == UNKNOWN));
  }

  boolean hasSeveralParts() {
    return this == COMPOUND || this == MAY_COMMIT || mayCommit(false);
  }

  /** Whether none of its effects remain once the database has rolled it back. */
  boolean isAtomic() {
    return this == READ || this == WRITE;
  }

  public boolean startsWithCommit() {
    return this == COMMIT || this == COMMIT_AND_MORE;
  }

  boolean controlsTransaction() {
    return this == BEGIN || this == COMMIT || this == ROLLBACK || this == ROLLBACK_TO_SAVEPOINT;
  }

  /** No rule counts, delays, rejects or cancels these, as with the method {@code rollback}. */
  public boolean bypassesGuards() {
    return this == COMMIT
        || this == ROLLBACK
        || this == ROLLBACK_TO_SAVEPOINT
        || this == COMMIT_AND_MORE
        || this == ROLLBACK_AND_MORE
        || this == LOCK_RELEASE;
  }
}
