package dev.weir.rule;

import dev.weir.rule.value.ValueObject;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The settings of one guard of a rule, with defaults applied. Each guard type has a subclass. */
public abstract class GuardSpec extends ValueObject {
  public final PartitionSpec partition;
  public final QueueSpec queue;

  protected GuardSpec(PartitionSpec partition, QueueSpec queue) {
    this.partition = partition;
    this.queue = queue;
  }

  /** Returns the name of the guard's type, which is its setting in a rule. */
  public abstract String getName();

  /** Formats each setting that has an effect as HOCON, which reads back as an equal spec. */
  public abstract List<String> formatSettings(boolean masksSecrets);

  /** Returns HOCON comments for the defaults that no setting can express. */
  public List<String> formatComments() {
    return Collections.emptyList();
  }

  /** Whether the guard's state is in Redis and shared by all instances. */
  public boolean isShared() {
    return false;
  }

  /** Returns null unless the guard rejects some calls before others. */
  public @Nullable PrioritySpec getPriorities() {
    return null;
  }
}
