package dev.weir.admin.alert;

import com.grack.nanojson.JsonStringWriter;
import com.grack.nanojson.JsonWriter;
import dev.weir.admin.EventJson;
import dev.weir.event.Event;
import dev.weir.rule.settings.AlertSpec;
import dev.weir.rule.text.TextFormat;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;

/**
 * Formats a batch for each webhook format. The content is plain text, so it cannot mention a user.
 */
final class WebhookPayloadFormatter {
  /**
   * WeCom's limit on a text, in UTF-8 bytes. The other formats allow more, but longer alerts would
   * not be read.
   */
  static final int MAX_TEXT_BYTES = 2048;

  private static final String ELLIPSIS = "...";

  private WebhookPayloadFormatter() {}

  /** Returns the JSON request body. {@code origin} identifies the sending JVM. */
  static String formatPayload(AlertSpec.Format format, String origin, AlertBatch batch) {
    String text = formatText(origin, batch);
    JsonStringWriter json = JsonWriter.string().object();
    if (format == AlertSpec.Format.JSON) {
      json.value("level", TextFormat.formatEnum(batch.getMaxSeverity())).value("origin", origin);
      json.value("text", truncateText(text)).value("omitted", batch.omittedCount).array("events");
      for (AlertBatch.Item item : batch.items) {
        EventJson.writeFields(json.object(), item.event)
            .value("folded", item.suppressedCount)
            .end();
      }
      json.end();
    } else if (format == AlertSpec.Format.SLACK) {
      json.value(
          "text",
          truncateText(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"));
      json.value("mrkdwn", false);
    } else {
      // WeCom reads <@name> as a mention, and has no escape for it.
      json.value("msgtype", "text");
      json.object("text").value("content", truncateText(text.replace("<@", "< @"))).end();
    }
    return json.end().done();
  }

  /** The text begins with "Weir", which can serve as the keyword that a DingTalk bot requires. */
  private static String formatText(String origin, AlertBatch batch) {
    StringBuilder text = new StringBuilder("Weir on " + origin);
    if (batch.omittedCount > 0) {
      text.append(", with ").append(TextFormat.formatCount(batch.omittedCount, "more event"));
    }
    for (AlertBatch.Item item : batch.items) {
      Event event = item.event;
      text.append("\n[").append(event.kind.severity).append("] ").append(event.toLogLine());
      if (item.suppressedCount > 0) {
        text.append(" (after ")
            .append(TextFormat.formatCount(item.suppressedCount, "more change"))
            .append(')');
      }
      if (event.details != null) {
        text.append('\n').append(event.details);
      }
    }
    return text.toString();
  }

  private static String truncateText(String text) {
    CharBuffer remaining = CharBuffer.wrap(text);
    StandardCharsets.UTF_8
        .newEncoder()
        .encode(remaining, ByteBuffer.allocate(MAX_TEXT_BYTES - ELLIPSIS.length()), true);
    return remaining.hasRemaining() ? text.substring(0, remaining.position()) + ELLIPSIS : text;
  }
}
