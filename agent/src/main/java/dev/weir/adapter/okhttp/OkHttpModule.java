package dev.weir.adapter.okhttp;

import dev.weir.engine.Engine;
import dev.weir.weave.AdviceMode;
import dev.weir.weave.InstrumentationModule;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.RelocationDetector;
import java.lang.instrument.Instrumentation;

/** The pointcuts for OkHttp 3.4 and later. Earlier versions only cause a warning. */
public final class OkHttpModule extends InstrumentationModule<OkHttpModule.Role> {
  static final RelocationDetector OKHTTP =
      new RelocationDetector(
          "okhttp3. com.squareup.okhttp.",
          "okhttp",
          "OkHttpClient#newCall",
          "Request#newBuilder",
          "Dispatcher#setMaxRequestsPerHost");

  enum Role {
    PROCEED,
    CONNECT,
    POOL,
    WRITE,
    ENQUEUE,
    UNSUPPORTED_VERSION
  }

  private final Engine engine;
  private final Instrumentation instrumentation;

  public OkHttpModule(Engine engine, Instrumentation instrumentation) {
    super(OKHTTP, "okhttp");
    this.engine = engine;
    this.instrumentation = instrumentation;
    addPointcut(
        Role.PROCEED,
        AdviceMode.REPLAYABLE,
        "internal.http.RealInterceptorChain",
        "proceed(L~Request;)");
    addPointcut(Role.CONNECT, AdviceMode.LEAN, "internal.http.BridgeInterceptor", "intercept(");
    addPointcut(Role.POOL, AdviceMode.LEAN, "internal.connection.ConnectPlan", "handleSuccess(");
    addPointcut(Role.WRITE, AdviceMode.LEAN, "internal.http.CallServerInterceptor", "intercept(");
    addPointcut(Role.ENQUEUE, AdviceMode.LEAN, "RealCall", "enqueue(");
    addPointcut(Role.ENQUEUE, AdviceMode.LEAN, "internal.connection.RealCall", "enqueue(");
    addPointcut(
        Role.UNSUPPORTED_VERSION, AdviceMode.LEAN, "internal.http.HttpEngine", "sendRequest(");
  }

  @Override
  protected MethodAdvice createAdvice(Role role) {
    switch (role) {
      case PROCEED:
        return ProceedAdvice.of(engine, instrumentation);
      case ENQUEUE:
        return EnqueueAdvice.of(getAdvice(Role.PROCEED));
      case POOL:
        return ConnectionPoolingAdvice.create();
      case UNSUPPORTED_VERSION:
        return UnsupportedVersionAdvice.create();
      default:
        return AbortCheckAdvice.of(role == Role.WRITE);
    }
  }
}
