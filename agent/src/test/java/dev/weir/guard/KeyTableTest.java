package dev.weir.guard;

import static dev.weir.testing.ManualClock.DAY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertSame;

import dev.weir.guard.KeyTable.Shard;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyTableTest {
  private final Random random = new Random(3);
  private final Map<Long, KeyState> expectedStates = new HashMap<>();

  private final class State extends KeyState {
    private final long untilNanos;

    State(long key, long untilNanos) {
      this.key = key;
      this.untilNanos = untilNanos;
    }

    @Override
    public long getRetainUntilNanos(long now) {
      return untilNanos;
    }

    @Override
    public void onEvicted(long now) {
      assertSame(this, expectedStates.remove(key));
    }
  }

  private boolean addState(KeyTable<State> table, State state, int maxKeys, long now) {
    boolean added = table.getShard(state.key).add(state, maxKeys, now);
    if (added) {
      expectedStates.put(state.key, state);
    }
    return added;
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 300, 100_000})
  void matchesHashMapAndRespectsMaxKeys(int maxKeys) {
    KeyTable<State> table = new KeyTable<>(maxKeys);
    for (int i = 0; i < 50_000; i++) {
      // Few distinct low bits, on both sides of zero, produce long probe sequences that wrap around
      // the array.
      long key = ((long) random.nextInt(32) << 32) + random.nextInt(-20, 20);
      Shard<State> shard = table.getShard(key);
      assertSame(expectedStates.get(key), shard.get(key));
      State state = new State(key, random.nextInt(1000));
      if (!expectedStates.containsKey(key)) {
        assertThat(addState(table, state, maxKeys, 0)).isTrue();
        assertThat(expectedStates.size()).isLessThanOrEqualTo(maxKeys);
      } else if (random.nextBoolean()) {
        shard.remove(key);
        expectedStates.remove(key);
      } else {
        shard.replace(state);
        expectedStates.put(key, state);
      }
    }
    assertThat(Set.<KeyState>copyOf(table.copyStates()))
        .isEqualTo(Set.copyOf(expectedStates.values()));
  }

  @Test
  void evictsLowestRetentionTimeAndNeverPinnedState() {
    KeyTable<State> table = new KeyTable<>(3);
    long[] retentionTimes = {KeyState.PINNED, 5, 9, KeyState.PINNED};
    for (int key = 0; key < retentionTimes.length; key++) {
      addState(table, new State(key, retentionTimes[key]), 3, 0);
    }
    assertThat(expectedStates).containsOnlyKeys(0L, 2L, 3L);
    assertThat(addState(table, new State(4, KeyState.PINNED), 3, 0)).isTrue();
    assertThat(addState(table, new State(5, 1), 3, 0)).isFalse();
    assertThat(expectedStates).containsOnlyKeys(0L, 3L, 4L);
  }

  @Test
  void shrinksAfterMaxKeysIsLowered() {
    KeyTable<State> table = new KeyTable<>(1000);
    for (int i = 0; i < 2000; i++) {
      addState(table, new State(random.nextLong(), 1), i < 1000 ? 1000 : 10, 0);
    }
    assertThat(table.copyStates()).hasSize(10);
  }

  @Test
  void removesExpiredStates() {
    KeyTable<State> table = new KeyTable<>(1000);
    for (int day = 0; day < 500; day++) {
      addState(table, new State(random.nextLong(), day * DAY), 1000, day * DAY);
    }
    assertThat(table.copyStates()).hasSizeLessThan(5);
  }
}
