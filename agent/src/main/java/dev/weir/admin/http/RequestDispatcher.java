package dev.weir.admin.http;

import dev.weir.event.InternalErrors;
import dev.weir.rule.settings.AdminSpec;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Map;
import java.util.TreeSet;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.impl.io.DefaultHttpRequestParser;
import org.apache.hc.core5.http.impl.io.SessionInputBufferImpl;
import org.jspecify.annotations.Nullable;

/** Authorizes requests to the admin port and dispatches them to endpoints. */
public final class RequestDispatcher {
  private final Map<String, Endpoint> endpoints;
  private final @Nullable String token;

  public RequestDispatcher(Map<String, Endpoint> endpoints, @Nullable String token) {
    this.endpoints = endpoints;
    this.token = token;
  }

  /** Returns the serialized response to the request line and headers in {@code head}. */
  byte[] handleRequest(byte[] head, int length) {
    HttpRequest request = parseRequest(head, length);
    if (request == null) {
      return AdminResponse.ofText(400, "This is not an HTTP request.\n").toBytes(true);
    }
    boolean includeBody = !request.getMethod().equals("HEAD");
    try {
      AdminResponse response = dispatchRequest(request);
      return (getHeader(request, "Accept-Encoding").contains("gzip")
              ? response.toGzipped()
              : response)
          .toBytes(includeBody);
    } catch (IOException | RuntimeException | Error e) {
      InternalErrors.report("the admin port", e);
      return AdminResponse.ofText(500, "Internal error; see Weir's log.\n").toBytes(includeBody);
    }
  }

  private static @Nullable HttpRequest parseRequest(byte[] head, int length) {
    try {
      return new DefaultHttpRequestParser()
          .parse(new SessionInputBufferImpl(length), new ByteArrayInputStream(head, 0, length));
    } catch (IOException | HttpException | IllegalArgumentException e) {
      // The request is malformed.
      return null;
    }
  }

  private AdminResponse dispatchRequest(HttpRequest request) throws IOException {
    if (token != null && !containsToken(token, getHeader(request, "Authorization"))) {
      return AdminResponse.ofText(
              401, "Send the admin token as a bearer token, or as the password.\n")
          .withHeader("WWW-Authenticate", "Basic realm=\"Weir: the token is the password\"");
    }
    // Prevents DNS rebinding: any web page can resolve its own host name to this machine and then
    // read the responses.
    if (token == null
        && !AdminSpec.isLoopback(getHeader(request, "Host").replaceFirst(":\\d+$", ""))) {
      return AdminResponse.ofText(403, "Use localhost as the host's name, or set admin.token.\n");
    }
    if (!request.getMethod().equals("GET") && !request.getMethod().equals("HEAD")) {
      return AdminResponse.ofText(405, "The admin port is read-only.\n")
          .withHeader("Allow", "GET, HEAD");
    }
    String[] target = request.getRequestUri().split("\\?", 2);
    Endpoint endpoint = endpoints.get(target[0]);
    if (endpoint == null) {
      return AdminResponse.ofText(
          404, "Try " + String.join(", ", new TreeSet<>(endpoints.keySet())) + "\n");
    }
    return endpoint.handleGet(new QueryParameters(target.length > 1 ? target[1] : ""));
  }

  private static String getHeader(HttpRequest request, String name) {
    Header header = request.getFirstHeader(name);
    return header == null ? "" : header.getValue();
  }

  /**
   * Browsers can only prompt for a user and password, so the token is also accepted as the Basic
   * password.
   */
  private static boolean containsToken(String token, String authorization) {
    String[] parts = authorization.split(" +", 2);
    String providedToken = "";
    if (parts.length == 2 && parts[0].equalsIgnoreCase("Bearer")) {
      providedToken = parts[1];
    } else if (parts.length == 2 && parts[0].equalsIgnoreCase("Basic")) {
      providedToken = decodePassword(parts[1]);
    }
    return MessageDigest.isEqual(
        providedToken.getBytes(StandardCharsets.UTF_8), token.getBytes(StandardCharsets.UTF_8));
  }

  private static String decodePassword(String base64) {
    try {
      String credentials = new String(Base64.getDecoder().decode(base64), StandardCharsets.UTF_8);
      return credentials.substring(credentials.indexOf(':') + 1);
    } catch (IllegalArgumentException e) {
      return "";
    }
  }
}
