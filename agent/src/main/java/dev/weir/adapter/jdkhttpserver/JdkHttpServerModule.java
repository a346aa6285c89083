package dev.weir.adapter.jdkhttpserver;

import dev.weir.adapter.spi.DetachedCallRegistry;
import dev.weir.engine.Engine;
import dev.weir.weave.AdviceMode;
import dev.weir.weave.InstrumentationModule;
import dev.weir.weave.MethodAdvice;
import org.jspecify.annotations.Nullable;

/** Pointcuts for the JDK's HTTP server. */
public final class JdkHttpServerModule extends InstrumentationModule<String> {
  private static final String ENTRY_ROLE = "entry";
  private static final String RESPONSE_ROLE = "response";

  private final Engine engine;
  private @Nullable DetachedCallRegistry pendingExchanges;

  public JdkHttpServerModule(Engine engine) {
    super(null, "net/httpserver/");
    this.engine = engine;
    String[] responseMethods = {"sendResponseHeaders(", "close()"};
    addPointcut(ENTRY_ROLE, AdviceMode.FULL, "com.sun.net.httpserver.Filter$Chain", "doFilter(");
    addPointcut(
        RESPONSE_ROLE, AdviceMode.LEAN, "sun.net.httpserver.HttpExchangeImpl", responseMethods);
    addPointcut(
        RESPONSE_ROLE, AdviceMode.LEAN, "sun.net.httpserver.HttpsExchangeImpl", responseMethods);
  }

  @Override
  protected MethodAdvice createAdvice(String role) {
    if (pendingExchanges == null) {
      pendingExchanges = DetachedCallRegistry.create(engine.scheduler);
    }
    return role.equals(ENTRY_ROLE)
        ? FilterChainAdvice.of(engine, pendingExchanges)
        : AsyncResponseAdvice.of(pendingExchanges);
  }
}
