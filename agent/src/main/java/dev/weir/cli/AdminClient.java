package dev.weir.cli;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import dev.weir.net.InternalHttpCall;
import dev.weir.net.TlsSocketFactoryBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Collections;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * A picocli mixin that holds the admin port arguments of a command and fetches JSON from that port.
 */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class AdminClient {
  private static final int TIMEOUT_MILLIS = 10_000;
  private static final int MAX_RESPONSE_BYTES = 64 << 20;

  @Parameters(
      paramLabel = "URL",
      arity = "0..1",
      defaultValue = "http://127.0.0.1:9464",
      description = "The admin port, as a URL, HOST:PORT or PORT. Default: ${DEFAULT-VALUE}")
  private String address;

  @Option(
      names = "--token",
      paramLabel = "TOKEN",
      defaultValue = "${env:WEIR_TOKEN}",
      description = "The admin.token. Default: the WEIR_TOKEN variable, which ps does not show.")
  private @Nullable String token;

  /**
   * Fetches the JSON at {@code path}, such as {@code status.json}. A response without {@code
   * requiredField} is not from Weir.
   */
  JsonObject fetchJson(String path, String requiredField) throws CommandException {
    URI url = buildUrl(path);
    String hostAndPort = url.getHost() + (url.getPort() < 0 ? "" : ":" + url.getPort());
    Map<String, String> headers =
        token == null
            ? Collections.emptyMap()
            : Collections.singletonMap("Authorization", "Bearer " + token);
    try (InternalHttpCall call =
        new InternalHttpCall(url, TlsSocketFactoryBuilder.DEFAULT, TIMEOUT_MILLIS)) {
      int status = call.sendGet(headers);
      if (status != 200) {
        throw new CommandException(
            hostAndPort + " returned status " + status + "; " + getHint(status));
      }
      JsonObject response =
          JsonParser.object()
              .from(new ByteArrayInputStream(call.readResponseBody(MAX_RESPONSE_BYTES)));
      if (!response.has(requiredField)) {
        throw createUnexpectedResponseException(hostAndPort);
      }
      return response;
    } catch (IOException e) {
      throw new CommandException(
          ("cannot reach " + hostAndPort + ": " + e.getMessage())
              + "; is the app running, with that admin.port in its rules file?");
    } catch (JsonParserException e) {
      throw createUnexpectedResponseException(hostAndPort);
    }
  }

  private static CommandException createUnexpectedResponseException(String hostAndPort) {
    return new CommandException(
        hostAndPort + " returned an unexpected response; check that it is Weir's admin port");
  }

  private static String getHint(int status) {
    if (status == 401) {
      return "give its admin.token in WEIR_TOKEN or with --token";
    }
    return status == 403
        ? "use localhost as the host name, or set admin.token"
        : "is it Weir's admin port?";
  }

  /** The address may contain a password, so error messages omit it. */
  private URI buildUrl(String path) throws CommandException {
    String base = address.matches("\\d+") ? "127.0.0.1:" + address : address;
    try {
      URI url =
          new URI((base.contains("://") ? "" : "http://") + base.replaceFirst("/*$", "/") + path);
      if (url.getHost() != null && url.getPort() <= 65535 && url.getScheme().matches("https?")) {
        return url;
      }
    } catch (URISyntaxException e) {
      // Reported below, with the same hint as any other invalid address.
    }
    throw new CommandException(
        "the admin address is invalid; use a URL such as http://127.0.0.1:9464");
  }
}
