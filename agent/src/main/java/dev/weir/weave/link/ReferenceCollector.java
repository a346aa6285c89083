package dev.weir.weave.link;

import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.Handle;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import net.bytebuddy.utility.OpenedClassReader;

/** Lists the classes and members that one class file refers to. */
final class ReferenceCollector extends ClassVisitor {
  /** The tag of {@code CONSTANT_Class}, from section 4.4 of the JVM specification. */
  private static final int CLASS_TAG = 7;

  final List<String> classNames = new ArrayList<>();
  final List<MemberReference> members = new ArrayList<>();

  private ReferenceCollector() {
    super(OpenedClassReader.ASM_API);
  }

  static ReferenceCollector collectReferences(byte[] classFile) {
    ReferenceCollector collector = new ReferenceCollector();
    ClassReader reader = new ClassReader(classFile);
    char[] buffer = new char[reader.getMaxStringLength()];
    for (int index = 1; index < reader.getItemCount(); index++) {
      // The offset is 0 for the unused entry after a long or a double.
      int offset = reader.getItem(index);
      if (offset != 0 && reader.readByte(offset - 1) == CLASS_TAG) {
        collector.addType(Type.getObjectType(reader.readUTF8(offset, buffer)));
      }
    }
    // Only the instructions say whether a member must be static.
    reader.accept(collector, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    return collector;
  }

  private void addType(Type type) {
    Type elementType = type.getSort() == Type.ARRAY ? type.getElementType() : type;
    if (elementType.getSort() == Type.OBJECT) {
      classNames.add(elementType.getClassName());
    }
  }

  private void addMember(
      String owner, String name, String descriptor, boolean isStatic, boolean isInterfaceMethod) {
    if (owner.charAt(0) != '[') {
      members.add(new MemberReference(owner, name, descriptor, isStatic, isInterfaceMethod));
    }
  }

  @Override
  public MethodVisitor visitMethod(
      int modifiers, String name, String descriptor, String signature, String[] exceptions) {
    return new InstructionVisitor();
  }

  private final class InstructionVisitor extends MethodVisitor {
    InstructionVisitor() {
      super(OpenedClassReader.ASM_API);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
      boolean isStatic = opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC;
      addMember(owner, name, descriptor, isStatic, false);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      addMember(owner, name, descriptor, opcode == Opcodes.INVOKESTATIC, isInterface);
    }

    /** A lambda refers to the interface method that it implements, and to its implementation. */
    @Override
    public void visitInvokeDynamicInsn(
        String name, String descriptor, Handle bootstrapMethod, Object... arguments) {
      if (!bootstrapMethod.getOwner().equals("java/lang/invoke/LambdaMetafactory")) {
        return;
      }
      Type interfaceType = Type.getReturnType(descriptor);
      addType(interfaceType);
      addMember(
          interfaceType.getInternalName(),
          name,
          ((Type) arguments[0]).getDescriptor(),
          false,
          true);
      Handle target = (Handle) arguments[1];
      addMember(
          target.getOwner(),
          target.getName(),
          target.getDesc(),
          target.getTag() == Opcodes.H_INVOKESTATIC,
          target.isInterface());
    }
  }
}
