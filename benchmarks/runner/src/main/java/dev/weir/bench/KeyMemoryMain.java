package dev.weir.bench;

import java.lang.ref.Reference;
import java.util.function.Consumer;

/**
 * Prints the heap bytes that a keyed limit retains per key. Arguments: {@code LIBRARY KEY_COUNT}.
 */
public final class KeyMemoryMain {
  private KeyMemoryMain() {}

  public static void main(String[] args) {
    String library = args[0];
    int keyCount = Integer.parseInt(args[1]);
    // Verification loads the classes in advance. Its rule is then replaced, because freeing its key
    // table later would reduce the measured growth.
    KeyedLimit.verifyRejects(library);
    if (library.equals(WeirRules.NAME)) {
      WeirRules.replaceRule("serve", "breaker = on");
    }
    long bytesBefore = SystemInfo.measureHeapBytesAfterGc();
    Consumer<String> limit = KeyedLimit.createPopulated(library, keyCount, KeyedLimit::toIpAddress);
    try {
      System.out.println((double) (SystemInfo.measureHeapBytesAfterGc() - bytesBefore) / keyCount);
    } finally {
      Reference.reachabilityFence(limit);
    }
  }
}
