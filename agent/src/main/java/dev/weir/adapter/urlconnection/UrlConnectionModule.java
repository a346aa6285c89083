package dev.weir.adapter.urlconnection;

import dev.weir.engine.Engine;
import dev.weir.weave.AdviceMode;
import dev.weir.weave.InstrumentationModule;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ModuleAccess;
import java.lang.instrument.Instrumentation;
import org.jspecify.annotations.Nullable;

/** The pointcuts for {@code HttpURLConnection}. */
public final class UrlConnectionModule extends InstrumentationModule<Enum<?>> {
  /** The role of the only pointcut that is not a {@link ConnectionPhase}. */
  private enum ClientEvent {
    FINISHED
  }

  static final String HTTP_CONNECTION_CLASS = "sun.net.www.protocol.http.HttpURLConnection";
  static final String HTTPS_CONNECTION_CLASS =
      "sun.net.www.protocol.https.AbstractDelegateHttpsURLConnection";

  private final Engine engine;
  private final Instrumentation instrumentation;
  private @Nullable UrlConnectionCallRegistry callRegistry;

  public UrlConnectionModule(Engine engine, Instrumentation instrumentation) {
    super(null, "sun/net/www/");
    this.engine = engine;
    this.instrumentation = instrumentation;
    for (ConnectionPhase phase : ConnectionPhase.values()) {
      addPointcut(phase, AdviceMode.FULL, HTTP_CONNECTION_CLASS, phase.methodSignature);
    }
    // The HTTPS class extends the HTTP class, so naming it is enough to weave its connect override
    // too.
    addPointcut(ConnectionPhase.CONNECT, AdviceMode.FULL, HTTPS_CONNECTION_CLASS);
    addPointcut(ClientEvent.FINISHED, AdviceMode.LEAN, "sun.net.www.http.HttpClient", "finished()");
  }

  @Override
  protected MethodAdvice createAdvice(Enum<?> role) throws ReflectiveOperationException {
    if (callRegistry == null) {
      ModuleAccess.openJavaBasePackages(
          instrumentation,
          "java.net",
          "sun.net",
          "sun.net.www",
          "sun.net.www.http",
          "sun.net.www.protocol.http",
          "sun.net.www.protocol.https",
          "sun.security.ssl");
      callRegistry = UrlConnectionCallRegistry.createAndScheduleSweep(engine.scheduler);
    }
    return role instanceof ConnectionPhase
        ? UrlConnectionAdvice.of(engine, callRegistry, (ConnectionPhase) role)
        : KeepAliveAdvice.create();
  }
}
