package dev.weir.bench;

/** An agent that does nothing, to measure the JVM's own overhead for {@code -javaagent}. */
public final class NoOpAgent {
  private NoOpAgent() {}

  public static void premain(String options) {}
}
