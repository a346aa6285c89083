package dev.weir.guard;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A bounded table of states by hashed key. It is split into shards; a shard's monitor guards its
 * slots, and callers hold it around every use of the shard.
 */
public final class KeyTable<S extends KeyState> {
  private static final int MAX_SHARDS = 16;
  private static final int MIN_KEYS_PER_SHARD = 2048;

  private final Shard<S>[] shards;

  @SuppressWarnings("unchecked")
  public KeyTable(int maxKeys) {
    int shardCount = Math.max(1, Math.min(MAX_SHARDS, maxKeys / MIN_KEYS_PER_SHARD));
    shards = (Shard<S>[]) new Shard<?>[Integer.highestOneBit(shardCount)];
    for (int i = 0; i < shards.length; i++) {
      shards[i] = new Shard<>(shards.length);
    }
  }

  public Shard<S> getShard(long key) {
    return shards[(int) (key >>> 32) & (shards.length - 1)];
  }

  /** Returns a copy of the states, taken shard by shard. */
  public List<S> copyStates() {
    List<S> states = new ArrayList<>();
    replaceAll(state -> {
      states.add(state);
      return state;
    });
    return states;
  }

  /** Replaces each state by one with the same key, under its shard's monitor. */
  public void replaceAll(UnaryOperator<S> mapper) {
    for (Shard<S> shard : shards) {
      synchronized (shard) {
        for (int i = 0; i < shard.slots.length; i++) {
          S state = shard.getStateAt(i);
          if (state != null) {
            shard.slots[i] = mapper.apply(state);
          }
        }
      }
    }
  }

  /** Open addressing with linear probing. At least a quarter of the slots is always empty. */
  public static final class Shard<S extends KeyState> {
    private static final int EVICTION_SAMPLE = 8;

    /** A state is kept for this long after its retention time, so that a returning key finds it. */
    private static final long GRACE_NANOS = 60_000_000_000L;

    private final int shardCount;
    private @Nullable KeyState[] slots = new KeyState[1];
    private int size;

    private Shard(int shardCount) {
      this.shardCount = shardCount;
    }

    public @Nullable S get(long key) {
      return getStateAt(findSlot(key));
    }

    /** Replaces the state of a key that is in the table. */
    public void replace(S state) {
      slots[findSlot(state.key)] = state;
    }

    /** Adds the state of a new key. False if the table is full of pinned states. */
    public boolean add(S state, int maxKeys, long now) {
      int maxShardSize = Math.max(1, maxKeys / shardCount);
      // Evict up to two states, so that the table shrinks after maxKeys is lowered.
      for (int i = 0; i < 2 && size >= maxShardSize; i++) {
        if (!tryEvictState(now)) {
          return false;
        }
      }
      if ((size + 1) * 4 > slots.length * 3) {
        rebuild(now);
      }
      slots[findSlot(state.key)] = state;
      size++;
      return true;
    }

    public void remove(long key) {
      int mask = slots.length - 1;
      int emptySlot = findSlot(key);
      for (int i = (emptySlot + 1) & mask; ; i = (i + 1) & mask) {
        KeyState next = slots[i];
        if (next == null) {
          break;
        }
        if (((i - (int) next.key) & mask) >= ((i - emptySlot) & mask)) {
          slots[emptySlot] = next;
          emptySlot = i;
        }
      }
      slots[emptySlot] = null;
      size--;
    }

    @SuppressWarnings("unchecked")
    private @Nullable S getStateAt(int slot) {
      return (S) slots[slot];
    }

    /** Returns the slot that holds {@code key}, or the empty slot where it would be inserted. */
    private int findSlot(long key) {
      int mask = slots.length - 1;
      int slot = (int) key & mask;
      for (KeyState state; (state = slots[slot]) != null && state.key != key; ) {
        slot = (slot + 1) & mask;
      }
      return slot;
    }

    private boolean tryEvictState(long now) {
      KeyState victim = null;
      long minRetainUntilNanos = KeyState.PINNED;
      int slot = ThreadLocalRandom.current().nextInt(slots.length);
      for (int remainingSamples = Math.min(size, EVICTION_SAMPLE); remainingSamples > 0; slot++) {
        KeyState state = slots[slot & (slots.length - 1)];
        if (state != null) {
          remainingSamples--;
          long retainUntilNanos = state.getRetainUntilNanos(now);
          if (retainUntilNanos < minRetainUntilNanos) {
            minRetainUntilNanos = retainUntilNanos;
            victim = state;
          }
        }
      }
      if (victim == null) {
        return false;
      }
      remove(victim.key);
      victim.onEvicted(now);
      return true;
    }

    /** Removes expired states, so that memory is proportional to the keys in use, and resizes. */
    private void rebuild(long now) {
      List<KeyState> retained = new ArrayList<>(size);
      for (KeyState state : slots) {
        if (state != null && state.getRetainUntilNanos(now) > now - GRACE_NANOS) {
          retained.add(state);
        }
      }
      size = retained.size();
      slots = new KeyState[Integer.highestOneBit(size + 1) * 4];
      for (KeyState state : retained) {
        slots[findSlot(state.key)] = state;
      }
    }
  }
}
