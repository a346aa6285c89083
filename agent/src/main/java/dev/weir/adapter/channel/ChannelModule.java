package dev.weir.adapter.channel;

import dev.weir.adapter.spi.InterruptMaskAdvice;
import dev.weir.engine.context.TimeoutInterruptScope;
import dev.weir.weave.AdviceMode;
import dev.weir.weave.InstrumentationModule;
import dev.weir.weave.MethodAdvice;
import dev.weir.weave.ProceedingJoinPoint;
import org.jspecify.annotations.Nullable;

/**
 * Masks Weir's interrupts where the JDK would close a resource on an interrupt: in a channel's
 * blocking operation, and while a virtual thread waits on a socket.
 */
public final class ChannelModule extends InstrumentationModule<ChannelModule.Role> {
  private static final String CHANNEL = "java.nio.channels.spi.AbstractInterruptibleChannel";

  enum Role {
    CHANNEL_BEGIN,
    CHANNEL_END,
    SOCKET_WAIT
  }

  public ChannelModule() {
    super(null, "nio/channels/spi/AbstractInterruptibleChannel");
    addPointcut(Role.CHANNEL_BEGIN, AdviceMode.LEAN, CHANNEL, "begin()");
    addPointcut(Role.CHANNEL_END, AdviceMode.LEAN, CHANNEL, "end(Z)");
    addPointcut(Role.SOCKET_WAIT, AdviceMode.LEAN, "sun.nio.ch.NioSocketImpl", "park(");
    // A class loader may read through a channel, so preload every class that the advice uses.
    TimeoutInterruptScope.setInChannelOperation(false);
  }

  @Override
  protected MethodAdvice createAdvice(Role role) {
    return role == Role.SOCKET_WAIT
        ? new InterruptMaskAdvice()
        : new ChannelOperationAdvice(role == Role.CHANNEL_BEGIN);
  }

  /** Masks on entry to {@code begin}, and unmasks on exit from {@code end}. */
  private static final class ChannelOperationAdvice extends MethodAdvice {
    private final boolean isBegin;

    ChannelOperationAdvice(boolean isBegin) {
      this.isBegin = isBegin;
    }

    @Override
    protected @Nullable Object onEnter(
        @Nullable Object self,
        @Nullable Object[] arguments,
        @Nullable ProceedingJoinPoint joinPoint) {
      if (isBegin) {
        TimeoutInterruptScope.setInChannelOperation(true);
      }
      return isBegin ? null : this;
    }

    @Override
    protected @Nullable Object onExit(
        Object token, @Nullable Object self, @Nullable Object result, @Nullable Throwable thrown) {
      TimeoutInterruptScope.setInChannelOperation(false);
      return result;
    }
  }
}
