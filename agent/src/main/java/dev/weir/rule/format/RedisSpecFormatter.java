package dev.weir.rule.format;

import dev.weir.rule.settings.RedisAddress;
import dev.weir.rule.settings.RedisAddress.Credentials;
import dev.weir.rule.settings.RedisSpec;
import dev.weir.rule.text.HoconWriter;
import dev.weir.rule.text.TextFormat;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Formats the {@code redis} block, for {@link RuleFormatter} and for change detection. */
public final class RedisSpecFormatter {
  private RedisSpecFormatter() {}

  /** The result contains secrets. Use it for comparison only, and never log it. */
  public static String format(RedisAddress address) {
    return HoconWriter.formatInlineBlock(listSettings(address, false));
  }

  public static String format(RedisSpec redis, boolean masksSecrets) {
    List<String> settings = listSettings(redis.address, masksSecrets);
    settings.add("timeout = " + TextFormat.formatDuration(redis.timeoutNanos));
    settings.add("on-failure = " + TextFormat.formatEnum(redis.failurePolicy));
    if (redis.failurePolicy == RedisSpec.FailurePolicy.LOCAL) {
      settings.add("instances = " + redis.instanceCount);
    }
    return HoconWriter.formatMultiline("redis {", settings, "}\n");
  }

  private static List<String> listSettings(RedisAddress address, boolean masksSecrets) {
    List<String> settings = new ArrayList<>();
    settings.add("url = " + HoconWriter.quote(address.url.toString()));
    addCredentials(settings, "", address.credentials, masksSecrets);
    addCredentials(settings, "sentinel-", address.sentinelCredentials, masksSecrets);
    if (address.tls != null) {
      address.tls.appendSettings(settings, masksSecrets);
    }
    settings.add("namespace = " + HoconWriter.quote(address.namespace));
    return settings;
  }

  private static void addCredentials(
      List<String> settings,
      String prefix,
      @Nullable Credentials credentials,
      boolean masksSecrets) {
    if (credentials == null) {
      return;
    }
    if (credentials.user != null) {
      settings.add(prefix + "user = " + HoconWriter.quote(credentials.user));
    }
    settings.add(
        prefix
            + "password = "
            + HoconWriter.quote(masksSecrets ? "(masked)" : credentials.password));
  }
}
