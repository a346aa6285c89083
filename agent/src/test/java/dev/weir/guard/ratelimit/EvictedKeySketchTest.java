package dev.weir.guard.ratelimit;

import static dev.weir.testing.ManualClock.MINUTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.ManualClock;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EvictedKeySketchTest {
  @Test
  void neverUnderestimatesDeficitWhenOverfullOrScaled() {
    long now = new ManualClock().getNanos();
    SplittableRandom random = new SplittableRandom(7);
    long[] keys = random.longs(400_000).toArray();
    long[] deficitNanos = random.longs(keys.length, 1, MINUTE).toArray();
    EvictedKeySketch sketch = new EvictedKeySketch();
    for (int i = 0; i < keys.length; i++) {
      sketch.addDeficit(keys[i], now + deficitNanos[i], now);
      sketch.addDeficit(keys[i], now + 1, now);
    }
    EvictedKeySketch scaledSketch = new EvictedKeySketch();
    scaledSketch.addAll(sketch, now, 2);
    assertThat(
            IntStream.range(0, keys.length)
                .filter(i ->
                    sketch.getDeficitEndNanos(keys[i]) < now + deficitNanos[i]
                        || scaledSketch.getDeficitEndNanos(keys[i]) < now + 2 * deficitNanos[i]))
        .isEmpty();
  }
}
