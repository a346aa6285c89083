package dev.weir.adapter.jdbc;

import dev.weir.engine.context.TransactionState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The global transactions in which one thread has started branches. An {@code XAResource} does not
 * expose its connection, so a connection's transaction is assigned to the latest global
 * transaction.
 */
final class XaBranches {
  /**
   * A transaction that another thread completes is never removed, so the oldest is evicted at this
   * size.
   */
  private static final int MAX_GLOBAL_TRANSACTIONS = 16;

  private static final class GlobalTransaction {
    final byte[] id;
    final List<TransactionState> members = new ArrayList<>(2);

    GlobalTransaction(byte[] id) {
      this.id = id;
    }
  }

  /** In start order, latest last. */
  private final List<GlobalTransaction> globalTransactions = new ArrayList<>(2);

  void start(byte[] globalId) {
    GlobalTransaction global = findGlobalTransaction(globalId);
    if (global != null) {
      globalTransactions.remove(global);
    } else if (globalTransactions.size() == MAX_GLOBAL_TRANSACTIONS) {
      globalTransactions.remove(0);
    }
    globalTransactions.add(global != null ? global : new GlobalTransaction(globalId));
  }

  void enlist(TransactionState transaction) {
    if (!globalTransactions.isEmpty() && !isEnlisted(transaction)) {
      List<TransactionState> members =
          globalTransactions.get(globalTransactions.size() - 1).members;
      members.removeIf(member -> !member.isOpen());
      members.add(transaction);
    }
  }

  boolean isEnlisted(TransactionState transaction) {
    for (GlobalTransaction global : globalTransactions) {
      if (global.members.contains(transaction)) {
        return true;
      }
    }
    return false;
  }

  /** Removes the global transaction {@code globalId} and returns its member transactions. */
  List<TransactionState> remove(byte[] globalId) {
    GlobalTransaction global = findGlobalTransaction(globalId);
    globalTransactions.remove(global);
    return global == null ? Collections.emptyList() : global.members;
  }

  private @Nullable GlobalTransaction findGlobalTransaction(byte[] globalId) {
    for (GlobalTransaction global : globalTransactions) {
      if (Arrays.equals(global.id, globalId)) {
        return global;
      }
    }
    return null;
  }
}
