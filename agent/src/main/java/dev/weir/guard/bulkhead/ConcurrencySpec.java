package dev.weir.guard.bulkhead;

import dev.weir.rule.GuardSpec;
import dev.weir.rule.PartitionSpec;
import dev.weir.rule.PrioritySpec;
import dev.weir.rule.QueueSpec;
import dev.weir.rule.format.GuardFormatter;
import dev.weir.rule.text.HoconWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A rule's {@code concurrency} settings, with defaults applied. */
public final class ConcurrencySpec extends GuardSpec {
  public static final String NAME = "concurrency";

  public static final int UNLIMITED = Integer.MAX_VALUE;

  /**
   * Indexed by tier number: the guard's {@code max}, then each tier's. With {@code max = auto}, the
   * ceiling.
   */
  public final List<Integer> maxCallsByTier;

  public final @Nullable AdaptiveConcurrencySpec adaptive;

  public ConcurrencySpec(List<Integer> maxCallsByTier, PartitionSpec partition, QueueSpec queue) {
    super(partition, queue);
    this.maxCallsByTier = maxCallsByTier;
    adaptive = null;
  }

  public ConcurrencySpec(AdaptiveConcurrencySpec adaptive, QueueSpec queue) {
    super(PartitionSpec.NONE, queue);
    maxCallsByTier = Collections.singletonList(adaptive.ceiling);

    this.adaptive = adaptive;
  }

  @Override
  public String getName() {
    return NAME;
  }

  @Override
  public @Nullable PrioritySpec getPriorities() {
    return adaptive == null || adaptive.priorities.isEmpty() ? null : adaptive.priorities;
  }

  @Override
  public List<String> formatSettings(boolean masksSecrets) {
    if (adaptive != null) {
      return formatAdaptiveConcurrency(adaptive, queue);
    }
    List<List<String>> settingsByTier = new ArrayList<>();
    for (int max : maxCallsByTier) {
      settingsByTier.add(Collections.singletonList("max = " + formatMaxCalls(max)));
    }
    List<String> settings = new ArrayList<>(settingsByTier.get(0));
    GuardFormatter.addQueueing(settings, queue);
    new GuardFormatter(masksSecrets).addPartition(settings, partition, settingsByTier);
    return settings;
  }

  private static List<String> formatAdaptiveConcurrency(
      AdaptiveConcurrencySpec adaptive, QueueSpec queue) {
    List<String> settings = new ArrayList<>();
    settings.add("max = auto");
    settings.add("floor = " + adaptive.floor);
    settings.add("ceiling = " + formatMaxCalls(adaptive.ceiling));
    if (!adaptive.priorities.shedFirst.isEmpty()) {
      settings.add(
          "shed-first = " + HoconWriter.formatList(adaptive.priorities.shedFirst.listPatterns()));
    }
    if (!adaptive.priorities.shedLast.isEmpty()) {
      settings.add(
          "shed-last = " + HoconWriter.formatList(adaptive.priorities.shedLast.listPatterns()));
    }
    GuardFormatter.addQueueing(settings, queue);
    return settings;
  }

  private static String formatMaxCalls(int max) {
    return max == UNLIMITED ? "unlimited" : Integer.toString(max);
  }

  @Override
  protected List<?> listValues() {
    return Arrays.asList(maxCallsByTier, partition, queue, adaptive);
  }
}
