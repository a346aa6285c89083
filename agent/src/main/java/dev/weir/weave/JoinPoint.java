package dev.weir.weave;

import dev.weir.weave.type.TypeInfo;

/** A method to weave and the ID of the advice that it calls. */
final class JoinPoint {
  final TypeInfo.MethodInfo method;
  final int adviceId;
  final AdviceMode adviceMode;
  final boolean replacesArguments;

  JoinPoint(TypeInfo.MethodInfo method, int adviceId, AdviceMode adviceMode) {
    this(method, adviceId, adviceMode, adviceMode == AdviceMode.MUTABLE_ARGUMENTS);
  }

  private JoinPoint(
      TypeInfo.MethodInfo method, int adviceId, AdviceMode adviceMode, boolean replacesArguments) {
    this.method = method;
    this.adviceId = adviceId;
    this.adviceMode = adviceMode;
    this.replacesArguments = replacesArguments;
  }

  /** Returns a join point with the capabilities of both, which have the same method and advice. */
  JoinPoint mergeWith(JoinPoint other) {
    return new JoinPoint(
        method,
        adviceId,
        adviceMode.compareTo(other.adviceMode) < 0 ? other.adviceMode : adviceMode,
        replacesArguments || other.replacesArguments);
  }
}
