package dev.weir.config.remote;

import dev.weir.config.RemoteRulesContent;
import dev.weir.net.InternalHttpCall;
import dev.weir.net.TlsSocketFactoryBuilder;
import dev.weir.rule.settings.RemoteSpec;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Polls a URL with conditional requests. Credentials are sent only to that URL's origin. */
final class HttpRuleSource extends RemoteRuleSource {
  private static final int MAX_REDIRECTS = 5;
  private static final List<Integer> REDIRECT_STATUSES = Arrays.asList(301, 302, 303, 307, 308);

  /**
   * The conditional request header for the last fetched content. {@link #conditionalUrl} is the URL
   * that returned it.
   */
  private Map<String, String> conditionalHeaders = Collections.emptyMap();

  private @Nullable URI conditionalUrl;

  HttpRuleSource(RemoteSpec spec, Listener listener) {
    super(spec, listener);
  }

  @Override
  void fetchAndWait(URI configuredUrl) throws IOException, InterruptedException {
    URI url = configuredUrl;
    for (int redirectCount = 0; url != null; redirectCount++) {
      if (redirectCount > MAX_REDIRECTS) {
        throw new IOException("more than " + MAX_REDIRECTS + " redirects");
      }
      url = fetchUrl(url, isSameOrigin(configuredUrl, url));
    }
    recordSuccess();
    sleepWithJitter(spec.pollIntervalNanos);
  }

  private static boolean isSameOrigin(URI first, URI second) {
    return first.getScheme().equalsIgnoreCase(second.getScheme())
        && first.getRawAuthority().equalsIgnoreCase(second.getRawAuthority());
  }

  /** Returns the redirect target, or null if the response is not a redirect. */
  private @Nullable URI fetchUrl(URI url, boolean isConfiguredOrigin) throws IOException {
    Map<String, String> sentConditionalHeaders =
        url.equals(conditionalUrl) ? conditionalHeaders : Collections.emptyMap();
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.put("Cache-Control", "no-cache");
    headers.putAll(sentConditionalHeaders);
    if (isConfiguredOrigin) {
      RemoteSpec.Credentials credentials = spec.credentials;
      if (credentials.user != null) {
        headers.put(
            "Authorization",
            InternalHttpCall.encodeBasicAuth(credentials.user + ":" + credentials.password));
      }
      headers.putAll(credentials.headers);
    }
    try (InternalHttpCall call =
        openCall(
            url,
            isConfiguredOrigin ? tls : new TlsSocketFactoryBuilder(spec.tls.caFile, null, ""))) {
      int status = call.sendGet(headers);
      if (REDIRECT_STATUSES.contains(status)) {
        return resolveRedirect(url, call.getResponseHeader("Location"));
      }
      if (status == 200) {
        notifyListener(readContent(call));
        conditionalHeaders = createConditionalHeaders(call);
        conditionalUrl = url;
      } else if (status == 404 || status == 410) {
        notifyListener(
            RemoteRulesContent.ofError("was not found (status " + status + "); check the URL"));
        conditionalUrl = null;
      } else if (status != 304 || sentConditionalHeaders.isEmpty()) {
        throw new IOException("status " + status);
      }
      return null;
    }
  }

  private static URI resolveRedirect(URI baseUrl, @Nullable String location) throws IOException {
    URI targetUrl;
    try {
      targetUrl = location == null ? null : baseUrl.resolve(location);
    } catch (IllegalArgumentException e) {
      targetUrl = null;
    }
    if (targetUrl == null || targetUrl.getRawAuthority() == null || targetUrl.getPort() > 65_535) {
      throw new IOException("a redirect with a missing or invalid Location");
    }
    if (!"https".equalsIgnoreCase(targetUrl.getScheme())
        && !baseUrl.getScheme().equalsIgnoreCase(targetUrl.getScheme())) {
      throw new IOException("a redirect to a URL that is not https");
    }
    return targetUrl;
  }

  private RemoteRulesContent readContent(InternalHttpCall call) throws IOException {
    if (spec.jsonPath == null) {
      return RemoteRulesContent.of(call.readResponseBody(RemoteRulesContent.MAX_BYTES + 1));
    }
    byte[] body = call.readResponseBody(BoundedJson.MAX_BYTES);
    if (body.length == BoundedJson.MAX_BYTES) {
      return RemoteRulesContent.ofTooLarge();
    }
    String rules = BoundedJson.parse(body).findString(spec.jsonPath);
    return rules == null
        ? RemoteRulesContent.ofError(
            "has no text at " + spec.jsonPath + "; check field and the URL")
        : RemoteRulesContent.of(rules.getBytes(StandardCharsets.UTF_8));
  }

  private static Map<String, String> createConditionalHeaders(InternalHttpCall call) {
    String etag = call.getResponseHeader("ETag");
    String lastModified = call.getResponseHeader("Last-Modified");
    // Last-Modified, and many servers' ETags, would miss another edit within the same second.
    if (lastModified != null && lastModified.equals(call.getResponseHeader("Date"))) {
      return Collections.emptyMap();
    }
    if (etag != null) {
      return Collections.singletonMap("If-None-Match", etag);
    }
    return lastModified == null
        ? Collections.emptyMap()
        : Collections.singletonMap("If-Modified-Since", lastModified);
  }
}
