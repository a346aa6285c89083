package dev.weir.rule;

import dev.weir.rule.text.TextFormat;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** An attribute of a call, which {@code per} partitions by and conditions test. */
public final class AttributeKey {
  /** The source of the attribute's value. */
  public enum Kind {
    IP,
    /** The host with its port, or the database. */
    HOST,
    PATH,
    /** {@code path.NAME}: the segment that matches {@code {NAME}} in the rule's pattern. */
    SEGMENT,
    HEADER,
    QUERY,
    COOKIE,
    ARG
  }

  public static final AttributeKey HOST = new AttributeKey(Kind.HOST, "");

  public final Kind kind;

  /** The part of the key after the dot, or empty. */
  public final String name;

  /** For {@code arg.N}, the 0-based argument index. Otherwise -1. */
  public final int argumentIndex;

  public AttributeKey(Kind kind, String name) {
    this.kind = kind;
    this.name = kind == Kind.HEADER ? name.toLowerCase(Locale.ROOT) : name;
    this.argumentIndex = kind == Kind.ARG ? Integer.parseInt(name) : -1;
  }

  /**
   * Returns whether a rule on {@code target} reads this key from the thread's current inbound
   * request, because the guarded call has no such attribute.
   */
  public boolean readsInboundRequest(TargetType target) {
    if (target.isServer() || kind == Kind.ARG) {
      return false;
    }
    return kind == Kind.HOST ? !target.isClient() : kind == Kind.IP || !target.isHttp();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof AttributeKey
        && kind == ((AttributeKey) other).kind
        && name.equals(((AttributeKey) other).name);
  }

  @Override
  public int hashCode() {
    return kind.hashCode() * 31 + name.hashCode();
  }

  @Override
  public String toString() {
    String prefix = TextFormat.formatEnum(kind == Kind.SEGMENT ? Kind.PATH : kind);
    return name.isEmpty() ? prefix : prefix + "." + name;
  }
}
