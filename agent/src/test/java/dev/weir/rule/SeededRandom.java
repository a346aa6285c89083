package dev.weir.rule;

import java.util.Random;

/** A random source with a fixed seed, so that property tests are reproducible. */
public final class SeededRandom {
  private final Random random = new Random(20270101);

  public int nextInt(int bound) {
    return random.nextInt(bound);
  }

  public String pickOne(String... choices) {
    return choices[nextInt(choices.length)];
  }

  /** Returns the concatenation of up to {@code maxCount} random {@code choices}. */
  public String pickSequence(int maxCount, String... choices) {
    StringBuilder text = new StringBuilder();
    for (int remaining = nextInt(maxCount + 1); remaining > 0; remaining--) {
      text.append(pickOne(choices));
    }
    return text.toString();
  }
}
