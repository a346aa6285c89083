package dev.weir.config;

import dev.weir.engine.http.InboundTarget;
import dev.weir.engine.http.OutboundTarget;
import dev.weir.engine.jdbc.JdbcTarget;
import dev.weir.engine.method.MethodTarget;
import dev.weir.engine.plan.GuardedTarget;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The registry of target types. */
public final class TargetTypes {
  /** In the order that messages list them. */
  public static final List<GuardedTarget> ALL =
      Collections.unmodifiableList(
          Arrays.asList(
              InboundTarget.INSTANCE,
              OutboundTarget.INSTANCE,
              JdbcTarget.INSTANCE,
              MethodTarget.INSTANCE));

  private TargetTypes() {}
}
