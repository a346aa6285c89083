package dev.weir.config.remote;

import com.grack.nanojson.JsonStringWriter;
import com.grack.nanojson.JsonWriter;
import dev.weir.config.RemoteRulesContent;
import dev.weir.net.InternalHttpCall;
import dev.weir.rule.settings.RemoteSpec;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Watches one key through etcd's JSON gateway. It reads the key, watches from that revision, and
 * reads again when the watch reports an event or ends. No revision outlives its connection, so a
 * compaction or a restored cluster needs no special handling.
 */
final class EtcdRuleSource extends RemoteRuleSource {
  private static final int MAX_RESPONSE_BYTES = 65_536;
  private static final int MAX_ERROR_MESSAGE_LENGTH = 200;
  private static final String AUTHENTICATION_DISABLED_MESSAGE =
      "etcdserver: authentication is not enabled";

  /** Limits the read rate for a key that is written continuously. */
  private static final long READ_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private final String encodedKey;
  private @Nullable String token;

  EtcdRuleSource(RemoteSpec spec, String key, Listener listener) {
    super(spec, listener);
    encodedKey = Base64.getEncoder().encodeToString(key.getBytes(StandardCharsets.UTF_8));
  }

  @Override
  void fetchAndWait(URI member) throws IOException, InterruptedException {
    try {
      if (token == null && spec.credentials.user != null) {
        token = authenticate(member, spec.credentials.user);
      }
      awaitChange(member, readKey(member));
    } catch (IOException e) {
      // The token may have expired, or be valid only on this member.
      token = null;
      throw e;
    }
    sleepWithJitter(READ_DELAY_NANOS);
  }

  private @Nullable String authenticate(URI member, String user) throws IOException {
    String request =
        JsonWriter.string()
            .object()
            .value("name", user)
            .value("password", spec.credentials.password)
            .end()
            .done();
    try (InternalHttpCall call = openCall(member.resolve("/v3/auth/authenticate"), tls)) {
      postRequest(call, request);
      return BoundedJson.parse(call.readResponseBody(MAX_RESPONSE_BYTES)).findString("token");
    } catch (IOException e) {
      // Allows instances to be configured with a password before the cluster enables
      // authentication.
      if (AUTHENTICATION_DISABLED_MESSAGE.equals(e.getMessage())) {
        return null;
      }
      throw e;
    }
  }

  /** Passes the key's value to the listener, and returns the revision at which it was read. */
  private long readKey(URI member) throws IOException {
    byte[] response;
    try (InternalHttpCall call = openCall(member.resolve("/v3/kv/range"), tls)) {
      postRequest(call, JsonWriter.string().object().value("key", encodedKey).end().done());
      response = call.readResponseBody(BoundedJson.MAX_BYTES);
    }
    BoundedJson range = BoundedJson.parse(response);
    BoundedJson entry = range.findFirstObject("kvs");
    String value = entry == null ? null : entry.findString("value");
    long revision;
    byte[] rules;
    try {
      revision = Long.parseLong(String.valueOf(range.findString("header.revision")));
      rules = Base64.getDecoder().decode(value == null ? "" : value);
    } catch (IllegalArgumentException e) {
      throw BoundedJson.createFormatException();
    }
    notifyListener(
        entry == null
            ? RemoteRulesContent.ofError(
                "has no key '" + spec.location.key + "'; put the rules there")
            : RemoteRulesContent.of(rules));
    return revision;
  }

  private void awaitChange(URI member, long revision) throws IOException {
    try (InternalHttpCall call = openCall(member.resolve("/v3/watch"), tls)) {
      JsonStringWriter request = JsonWriter.string().object().object("create_request");
      request.value("key", encodedKey).value("start_revision", Long.toString(revision + 1));
      postRequest(call, request.end().end().done());
      InputStream responses = call.getResponseStream();
      BoundedJson firstResponse = BoundedJson.parse(readLine(responses));
      if (firstResponse.findString("result.created") == null
          || "true".equals(firstResponse.findString("result.canceled"))) {
        throw new IOException("etcd rejected the watch request");
      }
      recordSuccess();
      call.resetDeadline(toMillis(applyJitter(spec.pollIntervalNanos)));
      try {
        if (responses.read() < 0) {
          throw new EOFException("the watch ended");
        }
      } catch (SocketTimeoutException e) {
        // An idle key and a broken connection both time out. The next read distinguishes them.
      }
    }
  }

  private static byte[] readLine(InputStream in) throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int nextByte;
        line.size() < MAX_RESPONSE_BYTES && (nextByte = in.read()) >= 0 && nextByte != '\n'; ) {
      line.write(nextByte);
    }
    return line.toByteArray();
  }

  private void postRequest(InternalHttpCall call, String request) throws IOException {
    Map<String, String> headers = new TreeMap<>(spec.credentials.headers);
    // A member that is partitioned from its cluster then ends the watch, instead of leaving it open
    // with no events.
    headers.put("Grpc-Metadata-Hasleader", "true");
    if (token != null) {
      headers.put("Authorization", token);
    }
    int status = call.sendPost(headers, request);
    if (status != 200) {
      throw new IOException(getErrorMessage(status, call.readResponseBody(MAX_RESPONSE_BYTES)));
    }
  }

  /**
   * Returns etcd's own fixed error message, or else only the status. Other response text is never
   * quoted.
   */
  private static String getErrorMessage(int status, byte[] response) {
    try {
      String message = BoundedJson.parse(response).findString("message");
      if (message != null
          && message.startsWith("etcdserver: ")
          && message.length() <= MAX_ERROR_MESSAGE_LENGTH) {
        return message;
      }
    } catch (IOException e) {
      // The body is not etcd's JSON, so only the status is reported.
    }
    return "status " + status;
  }
}
