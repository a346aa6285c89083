package dev.weir.guard;

import java.security.SecureRandom;
import org.jspecify.annotations.Nullable;

/**
 * Reduces a key of any length to 64 bits with SipHash-1-3 under a secret, so that no client can
 * choose a key that collides with another's or overloads one part of a table.
 */
public final class KeyHash {
  private static final long SECRET_0;
  private static final long SECRET_1;

  static {
    SecureRandom random = new SecureRandom();
    SECRET_0 = random.nextLong();
    SECRET_1 = random.nextLong();
  }

  private KeyHash() {}

  /**
   * Hashes one part of a key, {@code text}, which is null if absent. {@code previousHash} is the
   * hash of the earlier parts, or 0.
   */
  public static long hashPart(long previousHash, @Nullable String text) {
    return text == null
        ? sipHash(SECRET_0 ^ previousHash, ~SECRET_1, "")
        : sipHash(SECRET_0 ^ previousHash, SECRET_1, text);
  }

  /** Reads the text as UTF-16LE. */
  static long sipHash(long key0, long key1, String text) {
    long v0 = key0 ^ 0x736f6d6570736575L;
    long v1 = key1 ^ 0x646f72616e646f6dL;
    long v2 = key0 ^ 0x6c7967656e657261L;
    long v3 = key1 ^ 0x7465646279746573L;
    int fullWordCount = text.length() / 4;
    long lastWord = readLastWord(text);
    for (int round = 0; round < fullWordCount + 4; round++) {
      long word =
          round < fullWordCount ? readWord(text, round * 4) : round == fullWordCount ? lastWord : 0;
      if (round == fullWordCount + 1) {
        v2 ^= 0xff;
      }
      v3 ^= word;
      v0 += v1;
      v2 += v3;
      v1 = Long.rotateLeft(v1, 13) ^ v0;
      v3 = Long.rotateLeft(v3, 16) ^ v2;
      v0 = Long.rotateLeft(v0, 32) + v3;
      v2 += v1;
      v1 = Long.rotateLeft(v1, 17) ^ v2;
      v3 = Long.rotateLeft(v3, 21) ^ v0;
      v2 = Long.rotateLeft(v2, 32);
      v0 ^= word;
    }
    return v0 ^ v1 ^ v2 ^ v3;
  }

  private static long readWord(String text, int offset) {
    return text.charAt(offset)
        | (long) text.charAt(offset + 1) << 16
        | (long) text.charAt(offset + 2) << 32
        | (long) text.charAt(offset + 3) << 48;
  }

  /**
   * Returns the length and the characters after the last full word. A variable-length loop would be
   * slower.
   */
  private static long readLastWord(String text) {
    int length = text.length();
    long tail = 0;
    if (length >= 4) {
      tail = readWord(text, length - 4) >>> 16 >>> (16 * (3 - length % 4));
    } else {
      for (int i = 0; i < length; i++) {
        tail |= (long) text.charAt(i) << (16 * i);
      }
    }
    return (long) length << 57 | tail;
  }
}
