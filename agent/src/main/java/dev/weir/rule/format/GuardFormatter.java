package dev.weir.rule.format;

import dev.weir.rule.AttributeKey;
import dev.weir.rule.PartitionSpec;
import dev.weir.rule.QueueSpec;
import dev.weir.rule.Tier;
import dev.weir.rule.text.HoconWriter;
import dev.weir.rule.text.TextFormat;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Formats the settings that several guard types have, omitting those that have no effect. */
public final class GuardFormatter {
  private final boolean masksSecrets;

  public GuardFormatter(boolean masksSecrets) {
    this.masksSecrets = masksSecrets;
  }

  /** Formats the values of a response header, masked if {@code headerName} suggests a secret. */
  String formatHeaderValues(String headerName, Collection<String> values) {
    return formatValues(values, TextFormat.suggestsCredential(headerName));
  }

  /**
   * Formats the values that a condition or tier compares {@code key} with. A caller who knows one
   * can claim the exemption or tier, so they are masked whatever the key's name.
   */
  String formatKeyValues(AttributeKey key, Collection<String> values) {
    switch (key.kind) {
      case IP:
      case HOST:
      case PATH:
        return formatValues(values, false);
      case SEGMENT:
        return formatValues(values, TextFormat.suggestsCredential(key.name));
      default:
        return formatValues(values, true);
    }
  }

  private String formatValues(Collection<String> values, boolean isSecret) {
    if (!masksSecrets || !isSecret) {
      return HoconWriter.formatList(values);
    }
    List<String> masked = new ArrayList<>(values.size());
    for (String value : values) {
      masked.add(value.equals("*") ? value : "(masked)");
    }
    return HoconWriter.formatList(masked);
  }

  public static void addQueueing(List<String> settings, QueueSpec queue) {
    settings.add("wait = " + TextFormat.formatDuration(queue.maxWaitNanos));
    if (queue.maxWaitNanos > 0) {
      int maxWaiting = queue.maxWaiting;
      settings.add(
          "max-waiting = "
              + (maxWaiting == QueueSpec.UNBOUNDED ? "unlimited" : Integer.toString(maxWaiting)));
    }
  }

  /** {@code settingsByTier} has the guard's own settings for each tier, by tier number. */
  public void addPartition(
      List<String> settings, PartitionSpec partition, List<List<String>> settingsByTier) {
    if (!partition.isKeyed()) {
      settings.add("per = none");
      return;
    }
    settings.add("per = " + HoconWriter.formatList(partition.keys));
    settings.add("max-keys = " + partition.maxKeys);
    for (int i = 0; i < partition.tiers.size(); i++) {
      Tier tier = partition.tiers.get(i);
      List<String> tierSettings = new ArrayList<>();
      tierSettings.add("keys = " + formatKeyValues(partition.keys.get(0), tier.keys));
      tierSettings.addAll(settingsByTier.get(i + 1));
      settings.add(
          "tiers."
              + HoconWriter.formatKey(tier.name)
              + " "
              + HoconWriter.formatInlineBlock(tierSettings));
    }
  }

  /** Formats {@code fraction} with a resolution of 0.01%, the finest that a rules file accepts. */
  public static String formatPercentage(double fraction) {
    long hundredths = Math.round(fraction * 10_000);
    String decimals = Long.toString(100 + hundredths % 100).substring(1);
    return hundredths / 100 + (hundredths % 100 == 0 ? "" : "." + decimals) + "%";
  }
}
