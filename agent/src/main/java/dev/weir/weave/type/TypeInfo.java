package dev.weir.weave.type;

import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.FieldVisitor;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import net.bytebuddy.utility.OpenedClassReader;
import org.jspecify.annotations.Nullable;

/** A class's name, supertypes and methods, read from its file without loading it. */
public final class TypeInfo {
  /** A method as the class file declares it. */
  public static final class MethodInfo {
    public final TypeInfo owner;
    public final String name;
    public final String descriptor;

    /** The generic signature, or null if the method has none. */
    public final @Nullable String signature;

    final int modifiers;
    private final String @Nullable [] exceptions;
    private @Nullable String bridgedDescriptor;

    private MethodInfo(
        TypeInfo owner,
        String name,
        String descriptor,
        @Nullable String signature,
        int modifiers,
        String @Nullable [] exceptions) {
      this.owner = owner;
      this.name = name;
      this.descriptor = descriptor;
      this.signature = signature;
      this.modifiers = modifiers;
      this.exceptions = exceptions;
    }

    private boolean hasAnyModifier(int flags) {
      return (modifiers & flags) != 0;
    }

    public boolean isStatic() {
      return hasAnyModifier(Opcodes.ACC_STATIC);
    }

    public boolean isPublic() {
      return hasAnyModifier(Opcodes.ACC_PUBLIC);
    }

    public boolean isOverridable() {
      return !hasAnyModifier(Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE);
    }

    /**
     * Returns whether the method is declared in source code: not synthetic, a bridge or an
     * initializer.
     */
    public boolean isSourceMethod() {
      return !hasAnyModifier(Opcodes.ACC_SYNTHETIC | Opcodes.ACC_BRIDGE) && !name.startsWith("<");
    }

    public boolean hasSourceBody() {
      return isSourceMethod() && !hasAnyModifier(Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE);
    }

    /**
     * Returns the descriptor of the method that this bridge method delegates to, or null if it is
     * not a bridge.
     */
    public @Nullable String getBridgedDescriptor() {
      return bridgedDescriptor;
    }

    public List<String> getParameterTypes() {
      List<String> names = new ArrayList<>();
      for (Type type : Type.getArgumentTypes(descriptor)) {
        names.add(type.getClassName());
      }
      return names;
    }

    /** Returns the class names in the {@code throws} clause. */
    public List<String> getExceptionTypes() {
      List<String> names = new ArrayList<>();
      for (int i = 0; exceptions != null && i < exceptions.length; i++) {
        names.add(exceptions[i].replace('/', '.'));
      }
      return names;
    }

    public String getReturnType() {
      return Type.getReturnType(descriptor).getClassName();
    }
  }

  public final String name;
  public final boolean isInterface;
  public final boolean isAbstract;

  /** Null for {@code Object} and its direct subclasses. */
  public final @Nullable String superclass;

  /** The superclass, if any, then the interfaces. */
  public final List<String> supertypes = new ArrayList<>(2);

  public final List<MethodInfo> methods = new ArrayList<>();
  public final List<String> enumConstants = new ArrayList<>();

  public TypeInfo(ClassReader reader) {
    name = reader.getClassName().replace('/', '.');
    isInterface = (reader.getAccess() & Opcodes.ACC_INTERFACE) != 0;
    isAbstract = (reader.getAccess() & Opcodes.ACC_ABSTRACT) != 0;
    String superName = reader.getSuperName();
    superclass =
        superName == null || superName.equals("java/lang/Object")
            ? null
            : superName.replace('/', '.');
    if (superclass != null) {
      supertypes.add(superclass);
    }
    for (String implemented : reader.getInterfaces()) {
      supertypes.add(implemented.replace('/', '.'));
    }
    reader.accept(new MemberCollector(), ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
  }

  public @Nullable MethodInfo findMethod(String methodName, String descriptor) {
    for (MethodInfo method : methods) {
      if (method.name.equals(methodName) && method.descriptor.equals(descriptor)) {
        return method;
      }
    }
    return null;
  }

  private final class MemberCollector extends ClassVisitor {
    MemberCollector() {
      super(OpenedClassReader.ASM_API);
    }

    @Override
    public @Nullable FieldVisitor visitField(
        int modifiers, String fieldName, String descriptor, String signature, Object value) {
      if ((modifiers & Opcodes.ACC_ENUM) != 0) {
        enumConstants.add(fieldName);
      }
      return null;
    }

    @Override
    public @Nullable MethodVisitor visitMethod(
        int modifiers,
        String methodName,
        String descriptor,
        String signature,
        String[] exceptions) {
      MethodInfo method =
          new MethodInfo(TypeInfo.this, methodName, descriptor, signature, modifiers, exceptions);
      methods.add(method);
      if (!method.hasAnyModifier(Opcodes.ACC_BRIDGE)) {
        return null;
      }
      return new MethodVisitor(api) {
        @Override
        public void visitMethodInsn(
            int opcode,
            String owner,
            String calledName,
            String calledDescriptor,
            boolean isInterfaceCall) {
          if (calledName.equals(methodName)) {
            method.bridgedDescriptor = calledDescriptor;
          }
        }
      };
    }
  }
}
