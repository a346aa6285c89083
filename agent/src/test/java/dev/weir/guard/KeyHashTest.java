package dev.weir.guard;

import static java.lang.Long.rotateLeft;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class KeyHashTest {
  /** SipHash-c-d over bytes, step by step as its paper describes it. */
  private static long sipHash(int c, int d, long k0, long k1, byte[] message) {
    ByteBuffer constants = ByteBuffer.wrap("somepseudorandomlygeneratedbytes".getBytes(US_ASCII));
    long[] v = {k0, k1, k0, k1};
    for (int i = 0; i < v.length; i++) {
      v[i] ^= constants.getLong();
    }
    byte[] padded = Arrays.copyOf(message, message.length / 8 * 8 + 8);
    padded[padded.length - 1] = (byte) message.length;
    for (int offset = 0; offset < padded.length; offset += 8) {
      long m = 0;
      for (int i = 7; i >= 0; i--) {
        m = (m << 8) | (padded[offset + i] & 0xff);
      }
      v[3] ^= m;
      applyRounds(c, v);
      v[0] ^= m;
    }
    v[2] ^= 0xff;
    applyRounds(d, v);
    return v[0] ^ v[1] ^ v[2] ^ v[3];
  }

  private static void applyRounds(int count, long[] v) {
    for (int i = 0; i < count; i++) {
      mix(v, 0, 1, 13);
      v[0] = rotateLeft(v[0], 32);
      mix(v, 2, 3, 16);
      mix(v, 0, 3, 21);
      mix(v, 2, 1, 17);
      v[2] = rotateLeft(v[2], 32);
    }
  }

  private static void mix(long[] v, int sum, int rotated, int bits) {
    v[sum] += v[rotated];
    v[rotated] = rotateLeft(v[rotated], bits) ^ v[sum];
  }

  @Test
  void referenceImplementationMatchesPublishedSipHash24Vector() {
    byte[] message = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14};
    assertThat(sipHash(2, 4, 0x0706050403020100L, 0x0f0e0d0c0b0a0908L, message))
        .isEqualTo(0xa129ca6149be45e5L);
  }

  @Test
  void matchesSipHash13OfUtf16Text() {
    Random random = new Random(4);
    for (int length = 0; length < 300; length++) {
      byte[] bytes = new byte[2 * length];
      random.nextBytes(bytes);
      StringBuilder text = new StringBuilder();
      for (int i = 0; i < bytes.length; i += 2) {
        text.append((char) ((bytes[i] & 0xff) | (bytes[i + 1] << 8)));
      }
      long k0 = random.nextLong();
      long k1 = random.nextLong();
      assertThat(KeyHash.sipHash(k0, k1, text.toString())).isEqualTo(sipHash(1, 3, k0, k1, bytes));
    }
  }

  private static long hashParts(String... parts) {
    long hash = 0;
    for (String part : parts) {
      hash = KeyHash.hashPart(hash, part);
    }
    return hash;
  }

  @Test
  void distinguishesPartBoundariesAndNullFromEmpty() {
    assertThat(
            List.of(
                hashParts("ab", "c"),
                hashParts("a", "bc"),
                hashParts("c", "ab"),
                hashParts("abc", ""),
                hashParts("", "abc"),
                hashParts("abc", null),
                hashParts(null, "abc")))
        .doesNotHaveDuplicates();
  }
}
