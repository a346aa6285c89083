package dev.weir.rule;

import dev.weir.rule.match.Glob;
import dev.weir.rule.match.GlobTrie;
import dev.weir.rule.value.ValueObject;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a guard partitions calls: its {@code per}, its {@code max-keys} and the keys of each tier.
 */
public final class PartitionSpec extends ValueObject {
  public static final int DEFAULT_MAX_KEYS = 100_000;

  /** All calls share one state. */
  public static final PartitionSpec NONE =
      new PartitionSpec(Collections.emptyList(), DEFAULT_MAX_KEYS, Collections.emptyList());

  public final List<AttributeKey> keys;
  public final int maxKeys;

  /** Tier {@code n} is at index {@code n - 1}. Tier 0 has all other keys. */
  public final List<Tier> tiers;

  private final GlobTrie<Integer> tierNumbersByKey = new GlobTrie<>();

  /**
   * Throws {@link IllegalArgumentException}, with a hint, if a tier's key exceeds the limits of
   * {@link Glob}.
   */
  public PartitionSpec(List<AttributeKey> keys, int maxKeys, List<Tier> tiers) {
    this.keys = keys;
    this.maxKeys = maxKeys;
    this.tiers = tiers;
    for (int i = 0; i < tiers.size(); i++) {
      for (String tierKey : tiers.get(i).keys) {
        tierNumbersByKey.add(Glob.compileText(tierKey), i + 1);
      }
    }
  }

  public boolean isKeyed() {
    return !keys.isEmpty();
  }

  /**
   * Returns the number of the tier for {@code key}. An exact match has priority, then the first
   * tier with a matching pattern.
   */
  public int findTierNumber(@Nullable String key) {
    if (key == null || tiers.isEmpty()) {
      return 0;
    }
    int firstTier = 0;
    for (int tier : tierNumbersByKey.find(key)) {
      if (listsExactKey(tiers.get(tier - 1), key)) {
        return tier;
      }
      firstTier = firstTier == 0 ? tier : Math.min(firstTier, tier);
    }
    return firstTier;
  }

  /** A host without a port is stored as {@code host:*}, which still counts as an exact match. */
  private boolean listsExactKey(Tier tier, String key) {
    return tier.keys.contains(key)
        || (keys.contains(AttributeKey.HOST)
            && key.indexOf(':') > 0
            && tier.keys.contains(key.substring(0, key.lastIndexOf(':') + 1) + "*"));
  }

  @Override
  protected List<?> listValues() {
    return Arrays.asList(keys, maxKeys, tiers);
  }
}
