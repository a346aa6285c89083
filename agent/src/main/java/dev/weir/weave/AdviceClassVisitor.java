package dev.weir.weave;

import dev.weir.weave.type.ClassFileScanner;
import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.utility.OpenedClassReader;

/**
 * Applies an {@link AdviceMethodVisitor} to the selected methods of one class, and changes nothing
 * else.
 */
final class AdviceClassVisitor extends ClassVisitor {
  private final ClassFileScanner file;
  private final List<JoinPoint> joinPoints;
  private int methodIndex = -1;

  private AdviceClassVisitor(
      ClassFileScanner file, ClassWriter writer, List<JoinPoint> joinPoints) {
    super(OpenedClassReader.ASM_API, writer);
    this.file = file;
    this.joinPoints = joinPoints;
  }

  /** If one method has several join points, the first in {@code joinPoints} is the outermost. */
  static byte[] rewrite(ClassFileScanner file, List<JoinPoint> joinPoints) {
    ClassWriter writer = new ClassWriter(file.reader, 0);
    file.reader.accept(new AdviceClassVisitor(file, writer, joinPoints), ClassReader.EXPAND_FRAMES);
    return writer.toByteArray();
  }

  @Override
  public MethodVisitor visitMethod(
      int modifiers, String name, String descriptor, String signature, String[] exceptions) {
    methodIndex++;
    List<JoinPoint> methodJoinPoints = new ArrayList<>();
    for (JoinPoint joinPoint : joinPoints) {
      if (joinPoint.method.name.equals(name) && joinPoint.method.descriptor.equals(descriptor)) {
        methodJoinPoints.add(joinPoint);
      }
    }
    MethodVisitor visitor = super.visitMethod(modifiers, name, descriptor, signature, exceptions);
    int innerAdviceCount = methodJoinPoints.size();
    for (JoinPoint joinPoint : methodJoinPoints) {
      int firstFreeSlot =
          file.getMaxLocals(methodIndex)
              + --innerAdviceCount * AdviceMethodVisitor.ADDED_LOCAL_SLOTS;
      visitor =
          new AdviceMethodVisitor(
              visitor, joinPoint, firstFreeSlot, file.getMajorVersion() >= Opcodes.V1_6);
    }
    return visitor;
  }
}
