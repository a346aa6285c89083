package dev.weir.weave;

import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;

/**
 * Emits the instructions for one local variable of a given type. A {@code void} variable holds no
 * value.
 */
final class LocalVariable implements Opcodes {
  // Both arrays are indexed by Type.getSort().
  private static final String[] WRAPPER_NAMES = {
    "Void", "Boolean", "Character", "Byte", "Short", "Integer", "Float", "Long", "Double"
  };
  private static final Integer[] FRAME_TYPES = {
    TOP, INTEGER, INTEGER, INTEGER, INTEGER, INTEGER, FLOAT, LONG, DOUBLE
  };

  final int index;
  private final MethodVisitor visitor;
  private final Type type;

  LocalVariable(MethodVisitor visitor, Type type, int index) {
    this.visitor = visitor;
    this.type = type;
    this.index = index;
  }

  boolean isReference() {
    return type.getSort() >= Type.ARRAY;
  }

  private boolean isVoid() {
    return type.getSort() == Type.VOID;
  }

  private String getWrapperName() {
    return "java/lang/" + WRAPPER_NAMES[type.getSort()];
  }

  Object[] getFrameTypes() {
    return new Object[] {isReference() ? type.getInternalName() : FRAME_TYPES[type.getSort()]};
  }

  void load() {
    if (!isVoid()) {
      visitor.visitVarInsn(type.getOpcode(ILOAD), index);
    }
  }

  void store() {
    if (!isVoid()) {
      visitor.visitVarInsn(type.getOpcode(ISTORE), index);
    }
  }

  void loadBoxed() {
    load();
    if (isVoid()) {
      visitor.visitInsn(ACONST_NULL);
    } else if (!isReference()) {
      String descriptor = "(" + type.getDescriptor() + ")L" + getWrapperName() + ";";
      visitor.visitMethodInsn(INVOKESTATIC, getWrapperName(), "valueOf", descriptor, false);
    }
  }

  /** Converts the object on top of the stack to this variable's type. */
  void unbox() {
    if (isVoid()) {
      visitor.visitInsn(POP);
    } else if (isReference()) {
      visitor.visitTypeInsn(CHECKCAST, type.getInternalName());
    } else {
      visitor.visitTypeInsn(CHECKCAST, getWrapperName());
      visitor.visitMethodInsn(
          INVOKEVIRTUAL,
          getWrapperName(),
          type.getClassName() + "Value",
          "()" + type.getDescriptor(),
          false);
    }
  }

  void returnFromStack() {
    visitor.visitInsn(type.getOpcode(IRETURN));
  }
}
