package dev.weir.adapter.servlet;

import dev.weir.engine.Engine;
import dev.weir.weave.AdviceMode;
import dev.weir.weave.InstrumentationModule;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.RelocationDetector;

/**
 * Pointcuts for the servlet entry points. Both are needed: some containers build no filter chain if
 * no filter is mapped.
 */
public final class ServletModule extends InstrumentationModule<String> {
  static final RelocationDetector RELOCATION_DETECTOR =
      new RelocationDetector(
          "javax.servlet. jakarta.servlet.",
          "servlet",
          "ServletRequest#getRemoteAddr",
          "http.HttpServletRequest#getServletPath",
          "http.HttpServletResponse#setStatus");

  private final Engine engine;

  public ServletModule(Engine engine) {
    super(RELOCATION_DETECTOR, "servlet");
    this.engine = engine;
    String parameters = "(L~ServletRequest;L~ServletResponse;)";
    addPointcut("entry", AdviceMode.FULL, "FilterChain", "doFilter".concat(parameters));
    addPointcut("entry", AdviceMode.FULL, "Servlet", "service".concat(parameters));
  }

  @Override
  protected MethodAdvice createAdvice(String role) {
    return ServletAdvice.of(engine);
  }
}
