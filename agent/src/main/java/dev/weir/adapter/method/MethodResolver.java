package dev.weir.adapter.method;

import dev.weir.weave.type.TypeHierarchyResolver;
import dev.weir.weave.type.TypeInfo;
import org.jspecify.annotations.Nullable;

/** Resolves from class files which method implementation a call would run. */
final class MethodResolver {
  /** Bounds the search in a malformed class file. Real bridge chains are never this long. */
  private static final int MAX_RESOLUTION_STEPS = 200;

  private MethodResolver() {}

  /**
   * Returns the implementation that runs when {@code declared} is called on {@code receiver},
   * following bridge methods, or null if there is none.
   */
  static TypeInfo.@Nullable MethodInfo resolveImplementation(
      TypeInfo receiver, TypeInfo.MethodInfo declared, TypeHierarchyResolver typeResolver) {
    if (!declared.isOverridable()) {
      return declared.owner == receiver && declared.hasSourceBody() ? declared : null;
    }
    String descriptor = declared.descriptor;
    TypeInfo type = receiver;
    for (int step = 0; type != null && step < MAX_RESOLUTION_STEPS; step++) {
      TypeInfo.MethodInfo found = type.findMethod(declared.name, descriptor);
      String bridgedDescriptor = found == null ? null : found.getBridgedDescriptor();
      if (found != null && bridgedDescriptor == null) {
        return found.hasSourceBody() ? found : null;
      }
      // A bridge with the same descriptor only makes a superclass's method public.
      if (bridgedDescriptor == null || bridgedDescriptor.equals(descriptor)) {
        type = typeResolver.findType(type.superclass);
      } else {
        descriptor = bridgedDescriptor;
        type = receiver;
      }
    }
    for (TypeInfo supertype : typeResolver.getHierarchy(receiver)) {
      TypeInfo.MethodInfo found =
          supertype.isInterface ? supertype.findMethod(declared.name, descriptor) : null;
      if (found != null && found.hasSourceBody()) {
        return found;
      }
    }
    return null;
  }
}
