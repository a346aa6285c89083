package dev.weir.engine;

import dev.weir.engine.http.HttpRequestView;
import java.util.List;

/** An inbound request that throws on any access once it is recycled, as a container's may. */
public final class RecyclableRequest extends HttpRequestView {
  private final String method;
  private volatile HttpRequestView delegate;

  public RecyclableRequest(String method, HttpRequestView delegate) {
    this.method = method;
    this.delegate = delegate;
  }

  public void recycle() {
    delegate = null;
  }

  private HttpRequestView getDelegate() {
    if (delegate == null) {
      throw new IllegalStateException("the request has been recycled");
    }
    return delegate;
  }

  @Override
  public String getMethod() {
    getDelegate();
    return method;
  }

  @Override
  public String getPath() {
    return getDelegate().getPath();
  }

  @Override
  public String getScheme() {
    return getDelegate().getScheme();
  }

  @Override
  public String getHost() {
    return getDelegate().getHost();
  }

  @Override
  public int getPort() {
    return getDelegate().getPort();
  }

  @Override
  public List<String> getHeaderValues(String name) {
    return getDelegate().getHeaderValues(name);
  }

  @Override
  public String getRawQuery() {
    return getDelegate().getRawQuery();
  }

  @Override
  public String getPeerAddress() {
    return getDelegate().getPeerAddress();
  }
}
