package dev.weir.admin;

import com.grack.nanojson.JsonStringWriter;
import dev.weir.event.Event;
import dev.weir.rule.text.TextFormat;
import java.time.Instant;

/** Serializes an event in the format shared by the admin page and the generic webhook. */
public final class EventJson {
  private EventJson() {}

  /**
   * Writes the fields of {@code event} into the open object of {@code json}, and leaves it open.
   */
  public static JsonStringWriter writeFields(JsonStringWriter json, Event event) {
    return json.value("time", Instant.ofEpochMilli(event.timeMillis).toString())
        .value("kind", TextFormat.formatEnum(event.kind))
        .value("level", TextFormat.formatEnum(event.kind.severity))
        .value("rule", event.ruleName)
        .value("text", event.message)
        .value("details", event.details)
        .value("traceId", event.traceId);
  }
}
