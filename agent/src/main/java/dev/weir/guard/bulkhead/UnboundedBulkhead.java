package dev.weir.guard.bulkhead;

import dev.weir.guard.Guard;
import dev.weir.guard.Permit;
import dev.weir.rule.QueueSpec;

/** A view of a {@link Bulkhead} that counts a call as in flight, and never queues or rejects it. */
final class UnboundedBulkhead extends Guard {
  private final Bulkhead bulkhead;

  UnboundedBulkhead(Bulkhead bulkhead) {
    super(bulkhead.partition, QueueSpec.NONE, bulkhead.waitQueue);
    this.bulkhead = bulkhead;
  }

  @Override
  public boolean tryAcquire(Permit permit) {
    bulkhead.forceAcquire(permit);
    return true;
  }

  @Override
  public void refundPermit(Permit permit) {
    bulkhead.refundPermit(permit);
  }

  @Override
  public boolean requiresRelease() {
    return true;
  }

  @Override
  public void release(Permit permit) {
    bulkhead.release(permit);
  }

  @Override
  public String describeRejection(Permit permit) {
    return bulkhead.describeRejection(permit);
  }
}
