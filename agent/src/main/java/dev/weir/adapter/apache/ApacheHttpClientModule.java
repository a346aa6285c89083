package dev.weir.adapter.apache;

import dev.weir.engine.Engine;
import dev.weir.weave.AdviceMode;
import dev.weir.weave.InstrumentationModule;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.MethodPointcut;
import java.util.ArrayList;
import java.util.List;

/** The pointcuts for the blocking and asynchronous clients of Apache HttpClient 3, 4 and 5. */
public final class ApacheHttpClientModule extends InstrumentationModule<ApacheJoinPoint> {
  private final Engine engine;
  private final ApacheVersion version;
  private final String adapterClassName;

  /** {@code adapterClassName} is relative to the {@code typed} package. */
  private ApacheHttpClientModule(Engine engine, ApacheVersion version, String adapterClassName) {
    super(version.relocationDetector, "http");
    this.engine = engine;
    this.version = version;
    this.adapterClassName = adapterClassName;
  }

  public static List<MethodPointcut> createPointcuts(Engine engine) {
    List<MethodPointcut> allPointcuts = new ArrayList<>();
    allPointcuts.addAll(
        new ApacheHttpClientModule(engine, ApacheVersion.V3, "v3.Apache3Adapter")
            .createVersion3Pointcuts());
    allPointcuts.addAll(
        new ApacheHttpClientModule(engine, ApacheVersion.V4, "v4.Classic4Adapter")
            .createVersion4Pointcuts());
    allPointcuts.addAll(
        new ApacheHttpClientModule(engine, ApacheVersion.V4, "v4.Async4Adapter")
            .createVersion4AsyncPointcuts());
    allPointcuts.addAll(
        new ApacheHttpClientModule(engine, ApacheVersion.V5, "v5.Classic5Adapter")
            .createVersion5Pointcuts());
    allPointcuts.addAll(
        new ApacheHttpClientModule(engine, ApacheVersion.V5, "v5.Async5Adapter")
            .createVersion5AsyncPointcuts());
    return allPointcuts;
  }

  @Override
  protected MethodAdvice createAdvice(ApacheJoinPoint joinPoint) {
    return joinPoint == ApacheJoinPoint.EXECUTE
        ? ApacheExecuteAdvice.of(engine, version, adapterClassName)
        : ApacheJoinPointAdvice.of(joinPoint);
  }

  private List<MethodPointcut> createVersion3Pointcuts() {
    addExecutePointcut(
        "HttpClient", "executeMethod(L~HostConfiguration;L~HttpMethod;L~HttpState;)");
    addJoinPoint(
        ApacheJoinPoint.WAIT_TIMEOUT, "params.HttpClientParams", "getConnectionManagerTimeout()");
    addJoinPoint(
        ApacheJoinPoint.WAIT_TIMEOUT, "params.HttpConnectionParams", "getConnectionTimeout()");
    addJoinPoint(ApacheJoinPoint.RETRY_CHECK, "HttpMethodRetryHandler", "retryMethod(");
    addJoinPoint(ApacheJoinPoint.SEND, "HttpMethodBase", "execute(L~HttpState;");
    addJoinPoint(
        ApacheJoinPoint.V3_CONNECTION_RELEASE, "HttpConnectionManager", "releaseConnection(");
    return pointcuts;
  }

  private List<MethodPointcut> createVersion4Pointcuts() {
    addExecutePointcut("impl.client.InternalHttpClient", "doExecute(");
    addExecutePointcut("impl.client.MinimalHttpClient", "doExecute(");
    // The execute overload is the entry point in 4.2 and earlier.
    addExecutePointcut(
        "impl.client.AbstractHttpClient",
        "doExecute(",
        "execute(L~HttpHost;L~HttpRequest;L~protocol/HttpContext;)");
    addJoinPoint(
        ApacheJoinPoint.WAIT_TIMEOUT,
        "client.config.RequestConfig",
        "getConnectionRequestTimeout()");
    addJoinPoint(ApacheJoinPoint.LEGACY_LEASE, "conn.ClientConnectionRequest", "getConnection(J");
    addJoinPoint(
        ApacheJoinPoint.ABORT_HANDLE, "client.methods.HttpExecutionAware", "setCancellable(");
    addJoinPoint(
        ApacheJoinPoint.ABORT_HANDLE, "client.methods.AbortableHttpRequest", "setReleaseTrigger(");
    addJoinPoint(ApacheJoinPoint.ABORT_CHECK, "HttpRequest", "isAborted()");
    addJoinPoint(ApacheJoinPoint.RETRY_CHECK, "client.HttpRequestRetryHandler", "retryRequest(");
    addJoinPoint(ApacheJoinPoint.RETRY_LOOP, "impl.execchain.RetryExec", "execute(");
    addJoinPoint(
        ApacheJoinPoint.RETRY_LOOP, "impl.execchain.ServiceUnavailableRetryExec", "execute(");
    addJoinPoint(
        ApacheJoinPoint.RETRY_DELAY,
        "client.ServiceUnavailableRetryStrategy",
        "getRetryInterval()");
    addJoinPoint(ApacheJoinPoint.SEND, "protocol.HttpRequestExecutor", "execute(L~HttpRequest;");
    addJoinPoint(
        ApacheJoinPoint.CONNECTION_RELEASE,
        "conn.HttpClientConnectionManager",
        "releaseConnection(");
    return pointcuts;
  }

  private List<MethodPointcut> createVersion4AsyncPointcuts() {
    String executeSignature =
        "execute(L~nio/protocol/HttpAsyncRequestProducer;L~nio/protocol/HttpAsyncResponseConsumer;"
            + "L~protocol/HttpContext;";
    addExecutePointcut("impl.nio.client.InternalHttpAsyncClient", executeSignature);
    addExecutePointcut("impl.nio.client.MinimalHttpAsyncClient", executeSignature);
    addJoinPoint(
        ApacheJoinPoint.PIPELINE,
        "impl.nio.client.MinimalHttpAsyncClient",
        "execute(L~HttpHost;Ljava/util");
    addJoinPoint(
        ApacheJoinPoint.ASYNC_CONNECT_TIMEOUT,
        "client.config.RequestConfig",
        "getConnectTimeout()");
    String handlerType = "impl.nio.client.AbstractClientExchangeHandler";
    addJoinPoint(ApacheJoinPoint.ASYNC_HANDLER, handlerType, "requestConnection()");
    addJoinPoint(ApacheJoinPoint.ASYNC_REQUEST, handlerType, "generateRequest()");
    return pointcuts;
  }

  private List<MethodPointcut> createVersion5Pointcuts() {
    addExecutePointcut("client5.http.impl.classic.InternalHttpClient", "doExecute(");
    addExecutePointcut("client5.http.impl.classic.MinimalHttpClient", "doExecute(");
    addJoinPoint(
        ApacheJoinPoint.ABORT_HANDLE,
        "client5.http.classic.methods.HttpUriRequest",
        "setDependency(");
    addJoinPoint(
        ApacheJoinPoint.ABORT_CHECK, "client5.http.classic.ExecRuntime", "isExecutionAborted()");
    addJoinPoint(
        ApacheJoinPoint.RETRY_LOOP, "client5.http.impl.classic.HttpRequestRetryExec", "execute(");
    addJoinPoint(
        ApacheJoinPoint.RETRY_DELAY, "client5.http.HttpRequestRetryStrategy", "getRetryInterval(");
    addJoinPoint(
        ApacheJoinPoint.SEND,
        "core5.http.impl.io.HttpRequestExecutor",
        "execute(L~core5/http/ClassicHttpRequest;L~core5/http/io/HttpClientConnection;"
            + "L~core5/http/io/HttpResponseInformationCallback;");
    addJoinPoint(
        ApacheJoinPoint.CONNECTION_RELEASE,
        "client5.http.io.ManagedHttpClientConnection",
        "passivate()");
    return pointcuts;
  }

  private List<MethodPointcut> createVersion5AsyncPointcuts() {
    addExecutePointcut("client5.http.impl.async.InternalAbstractHttpAsyncClient", "doExecute(");
    addExecutePointcut("client5.http.impl.async.AbstractMinimalHttpAsyncClientBase", "doExecute(");
    addJoinPoint(
        ApacheJoinPoint.ASYNC_RUNTIME,
        "client5.http.impl.async.InternalHttpAsyncClient",
        "createAsyncExecRuntime(");
    addJoinPoint(
        ApacheJoinPoint.ASYNC_RETRY_LOOP,
        "client5.http.impl.async.AsyncHttpRequestRetryExec",
        "execute(");
    String runtimeType = "client5.http.impl.async.InternalHttpAsyncExecRuntime";
    addJoinPoint(ApacheJoinPoint.ASYNC_WAIT, runtimeType, "acquireEndpoint(", "connectEndpoint(");
    addJoinPoint(
        ApacheJoinPoint.ASYNC_LEASE, "client5.http.nio.AsyncClientConnectionManager", "lease(");
    addJoinPoint(
        ApacheJoinPoint.ASYNC_SESSION,
        "client5.http.impl.nio.MultihomeIOSessionRequester",
        "connect(L~core5/reactor/ConnectionInitiator;L~core5/net/NamedEndpoint;"
            + "Ljava/net/SocketAddress;Ljava/net/SocketAddress;");
    addJoinPoint(ApacheJoinPoint.ASYNC_CONNECTED, "core5.reactor.IOSessionRequest", "completed(");
    addJoinPoint(ApacheJoinPoint.ASYNC_SEND, runtimeType, "execute(");
    addJoinPoint(
        ApacheJoinPoint.ASYNC_RELEASE, "client5.http.nio.AsyncClientConnectionManager", "release(");
    addJoinPoint(
        ApacheJoinPoint.ASYNC_RUNTIME,
        "client5.http.impl.async.InternalH2AsyncClient",
        "createAsyncExecRuntime(");
    String http2RuntimeType = "client5.http.impl.async.InternalH2AsyncExecRuntime";
    addJoinPoint(
        ApacheJoinPoint.ASYNC_WAIT, http2RuntimeType, "acquireEndpoint(", "connectEndpoint(");
    addJoinPoint(ApacheJoinPoint.ASYNC_SEND, http2RuntimeType, "execute(");
    addJoinPoint(
        ApacheJoinPoint.STREAM_OUTPUT,
        "core5.http2.impl.nio.ClientH2StreamHandler",
        "produceOutput()");
    addJoinPoint(
        ApacheJoinPoint.UNGUARDED_EXCHANGE,
        "client5.http.impl.async.AbstractMinimalHttpAsyncClientBase",
        "lease(",
        "execute(L~core5/http/nio/AsyncClientExchangeHandler;");
    return pointcuts;
  }

  private void addExecutePointcut(String typeName, String... methods) {
    addJoinPoint(ApacheJoinPoint.EXECUTE, typeName, methods);
  }

  private void addJoinPoint(ApacheJoinPoint joinPoint, String typeName, String... methods) {
    addPointcut(
        joinPoint,
        joinPoint.reinvokesMethod() ? AdviceMode.REPLAYABLE : AdviceMode.FULL,
        typeName,
        methods);
  }
}
