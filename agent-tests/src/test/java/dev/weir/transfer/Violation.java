package dev.weir.transfer;

/** A broken safety invariant in one transfer. */
record Violation(Kind kind, String detail) {
  enum Kind {
    /** The client received a success, and one of its writes was not applied. */
    FALSE_SUCCESS,
    /** The application received an acknowledgement for a write that was not applied. */
    LOST_WRITE,
    REPEATED_WRITE,
    /** Some writes of a transaction were applied and others were not. */
    PARTIAL_TRANSACTION,
    /** A fallback replaced the result of a method whose writes were applied. */
    FALLBACK_WITH_WRITES,
    /** A transaction was committed, and the application saw its commit fail. */
    INTERRUPTED_COMMIT,
    /** A deadline or a JDBC guard failed a request after its first irreversible write. */
    ABANDONED_REQUEST,
    /** A call failed because the H2 file had been closed. */
    CLOSED_DATABASE,
    /** Transactions waited for each other until the database's lock timeout. */
    DEADLOCK,
    /** A call failed, and neither the transfer's steps nor its case's rules explain that. */
    COLLATERAL_FAILURE
  }
}
