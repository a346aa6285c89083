package dev.weir.transfer;

import java.util.random.RandomGenerator;

/** Draws the random decisions of a case. */
record Choices(RandomGenerator random) {
  boolean drawBoolean(int percentTrue) {
    return random.nextInt(100) < percentTrue;
  }

  /** Returns a value from {@code min} to {@code max}, both inclusive. */
  int drawInt(int min, int max) {
    return random.nextInt(min, max + 1);
  }

  @SafeVarargs
  final <T> T drawElement(T... elements) {
    return elements[random.nextInt(elements.length)];
  }
}
