package dev.weir.admin.alert;

import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import dev.weir.net.InternalHttpCall;
import dev.weir.net.TlsSocketFactoryBuilder;
import dev.weir.rule.settings.AlertSpec;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Collections;

/** Posts one payload. */
final class WebhookClient {
  private static final int TIMEOUT_MILLIS = 10_000;
  private static final int MAX_RESPONSE_BYTES = 4096;

  private WebhookClient() {}

  /**
   * Throws unless the webhook accepts {@code payload}. Exception messages omit the response, which
   * may echo the URL.
   */
  static void post(AlertSpec spec, String payload) throws IOException {
    try (InternalHttpCall call =
        new InternalHttpCall(spec.webhook, TlsSocketFactoryBuilder.DEFAULT, TIMEOUT_MILLIS)) {
      int status = call.sendPost(Collections.emptyMap(), payload);
      if (status / 100 != 2) {
        throw new IOException("the webhook returned status " + status);
      }
      // DingTalk and WeCom return status 200 even when they reject the message.
      if (spec.format == AlertSpec.Format.DINGTALK || spec.format == AlertSpec.Format.WECOM) {
        String responseBody =
            new String(call.readResponseBody(MAX_RESPONSE_BYTES), StandardCharsets.UTF_8);
        String errorCode = String.valueOf(JsonParser.object().from(responseBody).get("errcode"));
        if (!errorCode.equals("0")) {
          throw new IOException(
              "the webhook returned errcode " + errorCode.replaceAll("[^-\\d]", ""));
        }
      }
    } catch (JsonParserException e) {
      throw new IOException("the webhook's response is not a JSON object; check alerts.format");
    }
  }
}
