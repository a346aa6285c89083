package dev.weir.adapter.apache.typed.v3;

import static dev.weir.adapter.apache.ApacheReflection.invokeGetterIfPresent;
import static dev.weir.adapter.apache.ApacheReflection.readField;

import dev.weir.adapter.apache.ApacheRequestView;
import dev.weir.adapter.apache.CredentialCollector;
import dev.weir.adapter.spi.ObjectIds;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.commons.httpclient.HostConfiguration;
import org.apache.commons.httpclient.HttpClient;
import org.apache.commons.httpclient.HttpHost;
import org.apache.commons.httpclient.HttpMethodBase;
import org.apache.commons.httpclient.HttpState;
import org.apache.commons.httpclient.protocol.Protocol;
import org.jspecify.annotations.Nullable;

/**
 * The request of a method. Its entity is accessed by name, because a minimized JAR may lack the
 * entity types.
 */
final class Apache3RequestView extends ApacheRequestView {
  private final HttpMethodBase method;

  private Apache3RequestView(HttpMethodBase method, HttpHost host, @Nullable String query) {
    super(
        method.getName(),
        host.getProtocol().getScheme(),
        host.getHostName(),
        host.getPort(),
        method.getPath() + (query == null ? "" : "?" + query),
        Apache3Headers.ofRequest(method));
    this.method = method;
  }

  /** Returns null if neither argument names a host, which the client reports itself. */
  static @Nullable Apache3RequestView of(
      HttpMethodBase method, HostConfiguration hostConfiguration) {
    Object methodHost = readField(method, "httphost");
    Object host = methodHost != null ? methodHost : readField(hostConfiguration, "host");
    return host == null
        ? null
        : new Apache3RequestView(method, (HttpHost) host, method.getQueryString());
  }

  @Override
  public HttpMethodBase getMessage() {
    return method;
  }

  @Override
  public @Nullable Object getEntity() {
    return invokeGetterIfPresent(method, "getRequestEntity");
  }

  @Override
  protected @Nullable String getEntityContentType() {
    return (String) invokeGetterIfPresent(getEntity(), "getContentType");
  }

  /** See {@link CredentialCollector#toKeyAttributes}. */
  @Nullable Map<String, List<String>> collectKeyAttributes(
      HttpClient client, HostConfiguration hostConfiguration, HttpState state) {
    CredentialCollector collector = new CredentialCollector();
    collector.requireApache(method);
    collector.requireApache(state);
    collector.addCookies(state.getCookies());
    synchronized (state) {
      collector.addValue(readField(state, "credMap"));
    }
    collector.addValue(method.getDoAuthentication());
    // A protocol's socket factory holds any client certificate.
    for (Protocol protocol :
        Arrays.asList(Protocol.getProtocol(getScheme()), hostConfiguration.getProtocol())) {
      collector.addValue(ObjectIds.getId(protocol == null ? null : protocol.getSocketFactory()));
    }
    // The client links the method's parameters to their defaults only when the method executes.
    collector.addLegacyParameters(name -> {
      Object value = method.getParams().getParameter(name);
      value = value != null ? value : hostConfiguration.getParams().getParameter(name);
      return value != null ? value : client.getParams().getParameter(name);
    });
    return collector.toKeyAttributes(client, headers);
  }
}
