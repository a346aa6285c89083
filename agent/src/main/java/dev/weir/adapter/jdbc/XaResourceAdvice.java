package dev.weir.adapter.jdbc;

import dev.weir.engine.context.TransactionState;
import dev.weir.engine.jdbc.JdbcOperation;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * Records the start and the end of XA transactions. The first {@code prepare}, {@code commit} or
 * {@code rollback} of any branch ends the whole global transaction.
 */
final class XaResourceAdvice extends MethodAdvice {
  private final JdbcModule.Role role;

  private XaResourceAdvice(JdbcModule.Role role) {
    this.role = role;
  }

  static MethodAdvice create(JdbcModule.Role role) {
    return new XaResourceAdvice(role);
  }

  @Override
  protected @Nullable Object onEnter(
      @Nullable Object self,
      @Nullable Object[] arguments,
      @Nullable ProceedingJoinPoint joinPoint) {
    Xid xid = (Xid) arguments[0];
    if (self == null || xid == null) {
      return null;
    }
    JdbcThreadState threadState = JdbcThreadState.current();
    if (threadState.xaBranches == null) {
      threadState.xaBranches = new XaBranches();
    }
    if (role == JdbcModule.Role.XA_START) {
      threadState.xaBranches.start(xid.getGlobalTransactionId());
      return null;
    }
    List<TransactionState> members = threadState.xaBranches.remove(xid.getGlobalTransactionId());
    boolean commits = role == JdbcModule.Role.XA_COMMIT;
    boolean isAborted = commits && members.stream().anyMatch(TransactionState::isAborted);
    for (TransactionState member : members) {
      if (commits && !isAborted) {
        member.recordCommit(threadState.threadContext);
      } else {
        member.recordRollback(threadState.threadContext);
      }
    }
    return isAborted ? rollBackAborted((XAResource) self, xid) : null;
  }

  /** {@code XA_RBROLLBACK} tells the transaction manager that this branch is rolled back. */
  private static XAException rollBackAborted(XAResource resource, Xid xid) {
    XAException aborted = new XAException(XAException.XA_RBROLLBACK);
    aborted.initCause(JdbcOperation.createAbortedCommitException());
    try {
      resource.rollback(xid);
    } catch (XAException e) {
      aborted.addSuppressed(e);
    }
    return aborted;
  }
}
