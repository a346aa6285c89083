package dev.weir.rule.match;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** The input is a request's raw path. */
public final class PathFuzzer {
  private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{2}|u\\p{XDigit}{4})");
  private static final Pattern NOT_PLAIN_ESCAPE = Pattern.compile("%(?!\\p{XDigit}{2})");

  private PathFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String raw = new String(input, UTF_8);
    String path = UrlPath.normalize(raw);

    assertThat(path).startsWith("/");
    if (!path.equals("/")) {
      assertThat(path + "/").doesNotContain("//", "/./", "/../");
    }
    // Decoding twice would be a bug, so the characters that decoding produced are escaped again.
    assertThat(UrlPath.normalize(path.replace("%", "%25").replace(";", "%3b"))).isEqualTo(path);
    assertThat(UrlPath.normalize("/x/..;a=b//./" + raw + "/")).isEqualTo(path);

    if (!ESCAPE.matcher(raw).find()) {
      assertThat(UrlPath.decode(raw)).isEqualTo(raw);
    } else if (!NOT_PLAIN_ESCAPE.matcher(raw).find()) {
      assertThat(UrlPath.decode(raw)).isEqualTo(URLDecoder.decode(raw.replace("+", "%2b"), UTF_8));
    }
    if (raw.matches("[\\w./]*")) {
      assertThat(Path.of(path)).isEqualTo(Path.of("/", raw).normalize());
    }
  }
}
