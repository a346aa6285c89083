package dev.weir.adapter.jdkhttpclient;

import dev.weir.adapter.spi.ReflectionUtils;
import dev.weir.engine.Engine;
import dev.weir.weave.AdviceMode;
import dev.weir.weave.InstrumentationModule;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ModuleAccess;
import java.lang.instrument.Instrumentation;

/** The pointcuts for {@code java.net.http}. Each method has its own advice instance. */
public final class JdkHttpClientModule extends InstrumentationModule<String> {
  static final String PACKAGE = "jdk.internal.net.http";

  private static final String SEND = "send(";
  private static final String SEND_ASYNC = "sendAsync(";
  private static final String RETRY_ON_FAILURE = "retryOnFailure(";

  private final Engine engine;
  private final Instrumentation instrumentation;

  public JdkHttpClientModule(Engine engine, Instrumentation instrumentation) {
    super(null, "net/http/");
    this.engine = engine;
    this.instrumentation = instrumentation;
    addPointcut(SEND, AdviceMode.REPLAYABLE, PACKAGE + ".HttpClientFacade", SEND);
    addPointcut(SEND_ASYNC, AdviceMode.REPLAYABLE, PACKAGE + ".HttpClientFacade", SEND_ASYNC);
    addPointcut(RETRY_ON_FAILURE, AdviceMode.FULL, PACKAGE + ".MultiExchange", RETRY_ON_FAILURE);
  }

  @Override
  protected MethodAdvice createAdvice(String method) throws ReflectiveOperationException {
    ModuleAccess.openPackages(
        ReflectionUtils.requireClass("java.net.http.HttpClient", getClass().getClassLoader()),
        instrumentation,
        PACKAGE);
    return method.equals(RETRY_ON_FAILURE)
        ? DisableRetryAdvice.of()
        : SendAdvice.of(engine, getAdvice(RETRY_ON_FAILURE), method.equals(SEND_ASYNC));
  }
}
