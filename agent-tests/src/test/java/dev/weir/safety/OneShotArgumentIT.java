package dev.weir.safety;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import com.example.fixture.safety.Scenario;
import com.example.fixture.safety.Task;
import com.example.fixture.safety.Uploads;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.channels.Channels;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A method is not retried with an argument that the failed attempt consumed. */
class OneShotArgumentIT extends SafetySuite {
  private static final String UPLOADS = "method = \"com.example.fixture.safety.Uploads.store*\"\n";
  private static final String CONTENT = "content";

  private static InputStream openStream() {
    return new ByteArrayInputStream(CONTENT.getBytes(UTF_8));
  }

  static Stream<Named<Task>> listConsumingCalls() {
    return Stream.of(
        named("ByteArrayInputStream", () -> Uploads.store(openStream())),
        named("BufferedInputStream", () -> Uploads.store(new BufferedInputStream(openStream()))),
        named("ByteBuffer", () -> Uploads.store(UTF_8.encode(CONTENT))),
        named("Reader", () -> Uploads.store(new StringReader(CONTENT))),
        named("channel", () -> Uploads.store(Channels.newChannel(openStream()))),
        named("Iterator", () -> Uploads.store(List.of(CONTENT).iterator())),
        named("Enumeration", () -> Uploads.store(Collections.enumeration(List.of(CONTENT)))),
        named("Stream", () -> Uploads.store(Stream.of(CONTENT))),
        named("parameter of type Object", () -> Uploads.storeObject(openStream())),
        named("varargs", () -> Uploads.storeParts(openStream())),
        named("list element", () -> Uploads.store(List.of(openStream()))),
        named("field", () -> Uploads.store(new Uploads.Document("title", openStream()))),
        named(
            "field of a field",
            () -> Uploads.store(new Uploads.Message(new Uploads.Document("title", openStream())))));
  }

  static Stream<Named<Scenario<String>>> listRepeatableCalls() {
    return Stream.of(
        named("byte array", () -> Uploads.store(CONTENT.getBytes(UTF_8))),
        named("list of strings", () -> Uploads.storeLines(List.of(CONTENT))),
        named("unread ByteArrayInputStream", () -> Uploads.storeAfterConnecting(openStream())));
  }

  @ParameterizedTest
  @MethodSource("listConsumingCalls")
  void doesNotRetryWithConsumedArgument(Task upload) throws Exception {
    loadRules(UPLOADS + RETRY);

    assertFirstFailurePropagates(upload);
  }

  @ParameterizedTest
  @ValueSource(strings = {IDEMPOTENT_RETRY, RETRY + READ_ONLY})
  void optInDoesNotAllowConsumedArgument(String guards) throws Exception {
    loadRules(UPLOADS + guards);

    assertFirstFailurePropagates(() -> Uploads.store(openStream()));
  }

  @ParameterizedTest
  @MethodSource("listRepeatableCalls")
  void retriesWithWholeContent(Scenario<String> upload) throws Exception {
    loadRules(UPLOADS + RETRY);

    assertThat(call(upload)).isEqualTo(CONTENT);
    assertThat(getAttemptCount()).isEqualTo(2);
  }
}
