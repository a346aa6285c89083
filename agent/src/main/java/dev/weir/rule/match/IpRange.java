package dev.weir.rule.match;

import dev.weir.rule.text.TextFormat;
import dev.weir.rule.value.ValueObject;
import java.util.Collections;
import java.util.List;

/** An address, or a network such as {@code 10.0.0.0/8}. */
public final class IpRange extends ValueObject {
  private final String text;
  private final IpAddress base;
  private final long highMask;
  private final long lowMask;

  /** Throws {@link IllegalArgumentException}, with a hint, if {@code source} is invalid. */
  public IpRange(String source) {
    text = source.replace(" ", "");
    int slashIndex = text.indexOf('/');
    String address = slashIndex < 0 ? text : text.substring(0, slashIndex);
    IpAddress parsed = IpAddress.parse(address);
    int addressBits = address.indexOf(':') < 0 ? 32 : 128;
    int prefixLength =
        slashIndex < 0
            ? addressBits
            : TextFormat.parseDigits(text.substring(slashIndex + 1), addressBits);
    boolean hasPort = addressBits == 128 && address.indexOf(':') == address.lastIndexOf(':');
    if (parsed == null || prefixLength < 0 || hasPort) {
      throw new IllegalArgumentException(
          "'"
              + source
              + "' is not an address or network; write 10.1.2.3, 10.0.0.0/8 or \"fd00::/8\"");
    }
    base = parsed;
    int mappedPrefixLength = 128 - addressBits + prefixLength;
    highMask = createMask(mappedPrefixLength);
    lowMask = createMask(mappedPrefixLength - 64);
  }

  private static long createMask(int prefixLength) {
    return prefixLength <= 0 ? 0 : -1L << (64 - Math.min(prefixLength, 64));
  }

  public static boolean anyContains(List<IpRange> ranges, IpAddress address) {
    for (IpRange range : ranges) {
      if (((range.base.highBits ^ address.highBits) & range.highMask) == 0
          && ((range.base.lowBits ^ address.lowBits) & range.lowMask) == 0) {
        return true;
      }
    }
    return false;
  }

  @Override
  public String toString() {
    return text;
  }

  @Override
  protected List<?> listValues() {
    return Collections.singletonList(text);
  }
}
