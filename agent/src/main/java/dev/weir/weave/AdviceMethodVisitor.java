package dev.weir.weave;

import dev.weir.bridge.WeirBridge;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import net.bytebuddy.utility.OpenedClassReader;
import net.bytebuddy.utility.visitor.StackAwareMethodVisitor;

/**
 * Wraps one method body in the following code, using only instructions that are valid in every
 * class file version:
 *
 * <pre>
 * token = advice.enter(this, arguments, lookup, signature);
 * if (token instanceof AtomicReference) return token.get();
 * try {
 *   parameters = arguments; // only with MUTABLE_ARGUMENTS
 *   result = body;
 * } catch (Throwable thrown) {
 *   if (token != null) advice.exit(token, this, null, thrown);
 *   throw thrown;
 * }
 * return token == null ? result : advice.exit(token, this, result, null);
 * </pre>
 *
 * <p>{@link AdviceMode#LEAN} calls {@code enterLean} and {@code exitLean}, which cannot change the
 * result. Byte Buddy's {@code Advice} would generate the same code, but loads about 600 classes
 * during application startup.
 */
final class AdviceMethodVisitor extends MethodVisitor implements Opcodes {
  /** The receiver, the token, and two slots for the outcome. Allocated after the body's locals. */
  static final int ADDED_LOCAL_SLOTS = 4;

  /** The operand stack is deepest while a {@code long} is stored in the argument array. */
  private static final int MAX_ADVICE_STACK = 7;

  private static final String BRIDGE = Type.getInternalName(WeirBridge.class);
  private static final String OBJECT = "java/lang/Object";
  private static final String THROWABLE = "java/lang/Throwable";
  private static final String SHORT_CIRCUIT_TYPE = "java/util/concurrent/atomic/AtomicReference";
  private static final String ENTER_PARAMETERS =
      "(Ljava/lang/Object;[Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/String;)";
  private static final String EXIT_PARAMETERS =
      "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Throwable;)";
  private static final String OBJECT_DESCRIPTOR = "Ljava/lang/Object;";

  /**
   * {@code StackAwareMethodVisitor} needs a method only to find free slots, which are never used
   * here.
   */
  @SuppressWarnings("NullAway")
  private static final MethodDescription PLACEHOLDER_METHOD =
      new MethodDescription.Latent.TypeInitializer(null);

  private final JoinPoint joinPoint;
  private final boolean isLean;
  private final boolean hasFrames;
  private final LocalVariable self;
  private final LocalVariable token;
  private final LocalVariable result;
  private final LocalVariable thrown;

  /** Shares a slot with the outcome, which is stored only after the body. */
  private final LocalVariable arguments;

  private final Label entryLabel = new Label();
  private final Label bodyLabel = new Label();
  private final Label shortCircuitLabel = new Label();
  private final Label returnLabel = new Label();
  private boolean hasLineNumber;

  AdviceMethodVisitor(
      MethodVisitor delegate, JoinPoint joinPoint, int firstFreeSlot, boolean hasFrames) {
    super(OpenedClassReader.ASM_API, StackAwareMethodVisitor.of(delegate, PLACEHOLDER_METHOD));
    this.joinPoint = joinPoint;
    this.hasFrames = hasFrames;
    isLean = joinPoint.adviceMode == AdviceMode.LEAN;
    self = new LocalVariable(mv, Type.getObjectType(OBJECT), firstFreeSlot);
    token = new LocalVariable(mv, Type.getObjectType(OBJECT), firstFreeSlot + 1);
    result =
        new LocalVariable(mv, Type.getReturnType(joinPoint.method.descriptor), firstFreeSlot + 2);
    thrown = new LocalVariable(mv, Type.getObjectType(THROWABLE), firstFreeSlot + 2);
    arguments = new LocalVariable(mv, Type.getType(Object[].class), firstFreeSlot + 2);
  }

  @Override
  public void visitCode() {
    mv.visitCode();
    mv.visitLabel(entryLabel);
    // Copy the receiver, because some compilers overwrite slot 0.
    if (joinPoint.method.isStatic()) {
      mv.visitInsn(ACONST_NULL);
    } else {
      mv.visitVarInsn(ALOAD, 0);
    }
    self.store();
    pushAdvice();
    self.load();
    if (isLean) {
      invokeAdvice("enterLean", "(" + OBJECT_DESCRIPTOR + ")" + OBJECT_DESCRIPTOR);
      token.store();
    } else {
      pushArguments();
      if (joinPoint.replacesArguments) {
        mv.visitInsn(DUP);
        arguments.store();
      }
      pushLookup();
      mv.visitLdcInsn(joinPoint.method.name + joinPoint.method.descriptor);
      invokeAdvice("enter", ENTER_PARAMETERS + OBJECT_DESCRIPTOR);
      token.store();
      token.load();
      mv.visitTypeInsn(INSTANCEOF, SHORT_CIRCUIT_TYPE);
      mv.visitJumpInsn(IFNE, shortCircuitLabel);
    }
    mv.visitLabel(bodyLabel);
    if (joinPoint.replacesArguments) {
      storeArguments();
    }
  }

  private LocalVariable[] getParameters() {
    Type[] types = Type.getArgumentTypes(joinPoint.method.descriptor);
    LocalVariable[] parameters = new LocalVariable[types.length];
    int index = joinPoint.method.isStatic() ? 0 : 1;
    for (int i = 0; i < types.length; index += types[i++].getSize()) {
      parameters[i] = new LocalVariable(mv, types[i], index);
    }
    return parameters;
  }

  private void pushArguments() {
    LocalVariable[] parameters = getParameters();
    mv.visitIntInsn(SIPUSH, parameters.length);
    mv.visitTypeInsn(ANEWARRAY, OBJECT);
    for (int i = 0; i < parameters.length; i++) {
      mv.visitInsn(DUP);
      mv.visitIntInsn(SIPUSH, i);
      parameters[i].loadBoxed();
      mv.visitInsn(AASTORE);
    }
  }

  /** Inside the {@code try} block, so that the exit advice runs even if a cast fails. */
  private void storeArguments() {
    LocalVariable[] parameters = getParameters();
    for (int i = 0; i < parameters.length; i++) {
      arguments.load();
      mv.visitIntInsn(SIPUSH, i);
      mv.visitInsn(AALOAD);
      parameters[i].unbox();
      parameters[i].store();
    }
  }

  private void pushLookup() {
    if (joinPoint.adviceMode == AdviceMode.REPLAYABLE) {
      String handles = "java/lang/invoke/MethodHandles";
      mv.visitMethodInsn(INVOKESTATIC, handles, "lookup", "()L" + handles + "$Lookup;", false);
    } else {
      mv.visitInsn(ACONST_NULL);
    }
  }

  /** Makes the stack trace of a rejection point to the method's first line. */
  @Override
  public void visitLineNumber(int line, Label start) {
    mv.visitLineNumber(line, hasLineNumber ? start : entryLabel);
    hasLineNumber = true;
  }

  @Override
  public void visitFrame(
      int frameType, int localCount, Object[] locals, int stackSize, Object[] stack) {
    List<Object> frameLocals = new ArrayList<>(Arrays.asList(locals).subList(0, localCount));
    int slotCount =
        localCount
            + Collections.frequency(frameLocals, LONG)
            + Collections.frequency(frameLocals, DOUBLE);
    addAdviceLocals(frameLocals, slotCount);
    mv.visitFrame(F_NEW, frameLocals.size(), frameLocals.toArray(), stackSize, stack);
  }

  private void addAdviceLocals(List<Object> locals, int usedSlotCount) {
    locals.addAll(Collections.nCopies(self.index - usedSlotCount, TOP));
    Collections.addAll(locals, OBJECT, OBJECT);
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode < IRETURN || opcode > RETURN) {
      mv.visitInsn(opcode);
      return;
    }
    result.store();
    // Kotlin and Groovy may return with extra values on the stack, which a jump does not allow.
    ((StackAwareMethodVisitor) mv).drainStack();
    mv.visitJumpInsn(GOTO, returnLabel);
  }

  @Override
  public void visitMaxs(int stack, int locals) {
    writeExceptionHandler();
    writeReturnBlock();
    if (!isLean) {
      beginBlock(shortCircuitLabel, new Object[0]);
      token.load();
      mv.visitTypeInsn(CHECKCAST, SHORT_CIRCUIT_TYPE);
      mv.visitMethodInsn(INVOKEVIRTUAL, SHORT_CIRCUIT_TYPE, "get", "()" + OBJECT_DESCRIPTOR, false);
      result.unbox();
      result.returnFromStack();
    }
    mv.visitMaxs(Math.max(stack, MAX_ADVICE_STACK), self.index + ADDED_LOCAL_SLOTS);
  }

  private void writeExceptionHandler() {
    Label handlerLabel = new Label();
    Label rethrowLabel = new Label();
    // Declared last, so that the body's exception handlers take precedence.
    mv.visitTryCatchBlock(bodyLabel, handlerLabel, handlerLabel, THROWABLE);
    beginBlock(handlerLabel, new Object[0], THROWABLE);
    thrown.store();
    beginExit(rethrowLabel);
    mv.visitInsn(ACONST_NULL);
    thrown.load();
    invokeExit();
    if (!isLean) {
      mv.visitInsn(POP);
    }
    beginBlock(rethrowLabel, thrown.getFrameTypes());
    thrown.load();
    mv.visitInsn(ATHROW);
  }

  private void writeReturnBlock() {
    Label doneLabel = new Label();
    beginBlock(returnLabel, result.getFrameTypes());
    beginExit(doneLabel);
    if (isLean && !result.isReference()) {
      mv.visitInsn(ACONST_NULL);
    } else {
      result.loadBoxed();
    }
    mv.visitInsn(ACONST_NULL);
    invokeExit();
    if (!isLean) {
      result.unbox();
      result.store();
    }
    beginBlock(doneLabel, result.getFrameTypes());
    result.load();
    result.returnFromStack();
  }

  /**
   * Starts a jump target whose frame has the types {@code outcomeLocals} in the outcome slots and
   * {@code stack} on the operand stack.
   */
  private void beginBlock(Label block, Object[] outcomeLocals, Object... stack) {
    mv.visitLabel(block);
    if (hasFrames) {
      List<Object> locals = new ArrayList<>();
      addAdviceLocals(locals, 0);
      Collections.addAll(locals, outcomeLocals);
      mv.visitFrame(F_NEW, locals.size(), locals.toArray(), stack.length, stack);
    }
  }

  private void beginExit(Label nullTokenLabel) {
    token.load();
    mv.visitJumpInsn(IFNULL, nullTokenLabel);
    pushAdvice();
    token.load();
    self.load();
  }

  private void invokeExit() {
    invokeAdvice(
        isLean ? "exitLean" : "exit", EXIT_PARAMETERS + (isLean ? "V" : OBJECT_DESCRIPTOR));
  }

  private void pushAdvice() {
    mv.visitLdcInsn(joinPoint.adviceId);
    mv.visitMethodInsn(INVOKESTATIC, BRIDGE, "getAdvice", "(I)L" + BRIDGE + ";", false);
  }

  private void invokeAdvice(String name, String descriptor) {
    mv.visitMethodInsn(INVOKEVIRTUAL, BRIDGE, name, descriptor, false);
  }
}
