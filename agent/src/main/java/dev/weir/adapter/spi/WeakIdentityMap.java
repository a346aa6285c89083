package dev.weir.adapter.spi;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Attaches state to a library's objects, which weaving may not add fields to. It never calls their
 * {@code equals} or {@code hashCode}, and never keeps them alive; a value must not refer to its
 * key.
 */
public class WeakIdentityMap<V> {
  private final ConcurrentHashMap<Object, V> entries = new ConcurrentHashMap<>();
  private final ReferenceQueue<Object> referenceQueue = new ReferenceQueue<>();

  public final @Nullable V get(Object key) {
    return entries.get(new LookupKey(key));
  }

  public final @Nullable V put(Object key, V value) {
    expungeStaleEntries();
    return entries.put(new WeakKey(key, referenceQueue), value);
  }

  public final @Nullable V remove(Object key) {
    return entries.isEmpty() ? null : entries.remove(new LookupKey(key));
  }

  public final boolean isEmpty() {
    return entries.isEmpty();
  }

  public final Collection<V> values() {
    return entries.values();
  }

  /** Drops the entries whose keys have been collected. */
  public final void expungeStaleEntries() {
    for (Reference<?> key; (key = referenceQueue.poll()) != null; ) {
      V value = entries.remove(key);
      if (value != null) {
        onKeyCollected(value);
      }
    }
  }

  /** Called for a value whose key was collected. */
  protected void onKeyCollected(V value) {}

  private static final class WeakKey extends WeakReference<Object> {
    private final int hash;

    WeakKey(Object referent, ReferenceQueue<Object> queue) {
      super(referent, queue);
      hash = System.identityHashCode(referent);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      Object referent = get();
      return other == this
          || (referent != null && other instanceof WeakKey && ((WeakKey) other).get() == referent);
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  /** A key for lookups that avoids allocating a weak reference. */
  private static final class LookupKey {
    private final Object key;

    LookupKey(Object key) {
      this.key = key;
    }

    @Override
    @SuppressWarnings("EqualsWrongThing")
    public boolean equals(@Nullable Object other) {
      return other instanceof WeakKey && ((WeakKey) other).get() == key;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(key);
    }
  }
}
