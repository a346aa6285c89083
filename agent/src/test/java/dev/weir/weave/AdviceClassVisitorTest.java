package dev.weir.weave;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import dev.weir.weave.type.ClassFileScanner;
import dev.weir.weave.type.TypeInfo;
import java.io.File;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.dynamic.loading.ByteArrayClassLoader;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdviceClassVisitorTest implements Opcodes {
  private final List<String> events = new ArrayList<>();

  private class RecordingAdvice extends MethodAdvice {
    private final String name;

    RecordingAdvice(String name) {
      this.name = name;
    }

    @Override
    protected Object onEnter(Object self, Object[] arguments, ProceedingJoinPoint joinPoint) {
      events.add(name + " enters " + Arrays.deepToString(arguments));
      return name;
    }

    @Override
    protected Object onExit(Object token, Object self, Object result, Throwable thrown) {
      events.add(token + " exits " + (thrown == null ? result : thrown.getClass().getSimpleName()));
      return result;
    }
  }

  private static MethodAdvice createStubAdvice(Object token, Object replacement) {
    return new MethodAdvice() {
      @Override
      protected Object onEnter(Object self, Object[] arguments, ProceedingJoinPoint joinPoint) {
        return token;
      }

      @Override
      protected Object onExit(Object enterToken, Object self, Object result, Throwable thrown) {
        return replacement;
      }
    };
  }

  private static byte[] weave(
      byte[] bytes, List<MethodAdvice> adviceList, List<AdviceMode> adviceModes) {
    var file = new ClassFileScanner(bytes);
    var joinPoints = new ArrayList<JoinPoint>();
    for (TypeInfo.MethodInfo method : new TypeInfo(file.reader).methods) {
      for (int i = 0; method.hasSourceBody() && i < adviceList.size(); i++) {
        joinPoints.add(new JoinPoint(method, adviceList.get(i).getId(), adviceModes.get(i)));
      }
    }
    return AdviceClassVisitor.rewrite(file, joinPoints);
  }

  private static ClassLoader createLoader(Map<String, byte[]> classes) {
    return new ByteArrayClassLoader.ChildFirst(
        AdviceClassVisitorTest.class.getClassLoader(), classes);
  }

  private static Class<?> loadClass(String name, byte[] bytes) throws ClassNotFoundException {
    return createLoader(Map.of(name, bytes)).loadClass(name);
  }

  private static Class<?> weaveSample(List<MethodAdvice> adviceList, AdviceMode... adviceModes)
      throws Exception {
    byte[] bytes = ClassFileLocator.ForClassLoader.read(WeavingSample.class);
    return loadClass(WeavingSample.class.getName(), weave(bytes, adviceList, List.of(adviceModes)));
  }

  /**
   * Builds and weaves a class whose {@code applyAsInt} has bytecode that no current Java compiler
   * emits.
   */
  private IntUnaryOperator assembleOperator(
      int version, AdviceMode adviceMode, Consumer<MethodVisitor> body) throws Exception {
    var writer =
        new ClassWriter(version > V1_6 ? ClassWriter.COMPUTE_FRAMES : ClassWriter.COMPUTE_MAXS);
    String[] interfaces = {"java/util/function/IntUnaryOperator"};
    writer.visit(version, ACC_PUBLIC, "Odd", null, "java/lang/Object", interfaces);
    MethodVisitor constructor = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
    constructor.visitVarInsn(ALOAD, 0);
    constructor.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
    constructor.visitInsn(RETURN);
    constructor.visitMaxs(0, 0);
    MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "applyAsInt", "(I)I", null, null);
    body.accept(code);
    code.visitMaxs(0, 0);
    byte[] woven =
        weave(writer.toByteArray(), List.of(new RecordingAdvice("advice")), List.of(adviceMode));
    return (IntUnaryOperator) loadClass("Odd", woven).getConstructor().newInstance();
  }

  static Stream<Arguments> provideResultValues() {
    return Stream.of(
        Arguments.of(boolean.class, true, false),
        Arguments.of(char.class, 'a', 'b'),
        Arguments.of(byte.class, (byte) -1, (byte) 2),
        Arguments.of(short.class, (short) -1, (short) 2),
        Arguments.of(int.class, -1, 2),
        Arguments.of(float.class, -1.5f, 2f),
        Arguments.of(long.class, Long.MIN_VALUE, 2L),
        Arguments.of(double.class, -1.5, 2.0),
        Arguments.of(String.class, "original", "replacement"));
  }

  @ParameterizedTest
  @MethodSource("provideResultValues")
  void adviceCanKeepShortCircuitOrReplaceResultOfAnyType(
      Class<?> type, Object original, Object replacement) throws Exception {
    var results = new ArrayList<Object>();
    for (Object token : Arrays.asList(null, MethodAdvice.shortCircuit(replacement), "token")) {
      Class<?> woven = weaveSample(List.of(createStubAdvice(token, replacement)), AdviceMode.FULL);
      results.add(woven.getMethod("identity", type).invoke(null, original));
    }
    Class<?> lean = weaveSample(List.of(createStubAdvice("token", replacement)), AdviceMode.LEAN);
    results.add(lean.getMethod("identity", type).invoke(null, original));

    assertThat(results).containsExactly(original, replacement, replacement, original);
  }

  private static MethodAdvice createArgumentAdvice(Object... replacements) {
    return new MethodAdvice() {
      @Override
      protected Object onEnter(Object self, Object[] arguments, ProceedingJoinPoint joinPoint) {
        System.arraycopy(replacements, 0, arguments, 0, replacements.length);
        return null;
      }
    };
  }

  @ParameterizedTest
  @MethodSource("provideResultValues")
  void replacesArgumentOfAnyTypeOnlyWithMutableArguments(
      Class<?> type, Object original, Object replacement) throws Exception {
    var results = new ArrayList<Object>();
    for (AdviceMode mode :
        List.of(AdviceMode.FULL, AdviceMode.MUTABLE_ARGUMENTS, AdviceMode.REPLAYABLE)) {
      Class<?> woven = weaveSample(List.of(createArgumentAdvice(replacement)), mode);
      results.add(woven.getMethod("identity", type).invoke(null, original));
    }

    assertThat(results).containsExactly(original, replacement, original);
  }

  @Test
  void innerAdviceAndBodyReceiveReplacedArguments() throws Exception {
    Class<?> woven =
        weaveSample(
            List.of(
                createArgumentAdvice(false, 'd', (byte) 9, (short) 8, 7, 6f, 5L, 4.0, new int[2]),
                new RecordingAdvice("inner")),
            AdviceMode.MUTABLE_ARGUMENTS,
            AdviceMode.FULL);

    findConcatMethod(woven).invoke(null, true, 'c', (byte) 1, (short) 1, 1, 1f, 1L, 1.0, null);

    assertThat(events)
        .containsExactly(
            "inner enters [false, d, 9, 8, 7, 6.0, 5, 4.0, [0, 0]]",
            "inner exits falsed9876.054.02");
  }

  @Test
  void exitAdviceRunsWhenReplacedArgumentHasWrongType() throws Exception {
    MethodAdvice advice =
        new RecordingAdvice("advice") {
          @Override
          protected Object onEnter(Object self, Object[] arguments, ProceedingJoinPoint joinPoint) {
            arguments[0] = "not an int";
            return "advice";
          }
        };
    Method divide =
        weaveSample(List.of(advice), AdviceMode.MUTABLE_ARGUMENTS).getMethod("divide", int.class);

    assertThatThrownBy(() -> divide.invoke(null, 1)).hasCauseInstanceOf(ClassCastException.class);
    assertThat(events).containsExactly("advice exits ClassCastException");
  }

  private static Method findConcatMethod(Class<?> woven) {
    return Arrays.stream(woven.getMethods())
        .filter(method -> method.getName().equals("concatArguments"))
        .findAny()
        .orElseThrow();
  }

  @Test
  void adviceNestsInOrderAndReceivesAllArguments() throws Exception {
    Class<?> woven =
        weaveSample(
            List.of(new RecordingAdvice("outer"), new RecordingAdvice("inner")),
            AdviceMode.FULL,
            AdviceMode.LEAN);

    findConcatMethod(woven)
        .invoke(null, true, 'c', (byte) 1, (short) 2, 3, 4f, 5L, 6.0, new int[] {7});

    assertThat(events)
        .containsExactly(
            "outer enters [true, c, 1, 2, 3, 4.0, 5, 6.0, [7]]",
            "inner enters []",
            "inner exits truec1234.056.01",
            "outer exits truec1234.056.01");
  }

  @ParameterizedTest
  @EnumSource
  void originalExceptionHandlersTakePrecedence(AdviceMode adviceMode) throws Exception {
    Method divide =
        weaveSample(List.of(new RecordingAdvice("advice")), adviceMode)
            .getMethod("divide", int.class);

    assertThatThrownBy(() -> divide.invoke(null, 0))
        .hasCauseInstanceOf(ArrayIndexOutOfBoundsException.class);
    assertThat(events).hasSize(2).endsWith("advice exits ArrayIndexOutOfBoundsException");
  }

  @Test
  void enterAdviceStackFrameHasLineNumber() throws Exception {
    var frames = new ArrayList<StackTraceElement>();
    MethodAdvice advice =
        new MethodAdvice() {
          @Override
          protected Object onEnter(Object self, Object[] arguments, ProceedingJoinPoint joinPoint) {
            Collections.addAll(frames, Thread.currentThread().getStackTrace());
            return null;
          }
        };

    weaveSample(List.of(advice), AdviceMode.LEAN).getMethod("divide", int.class).invoke(null, 1);

    assertThat(frames)
        .filteredOn(frame -> frame.getMethodName().equals("divide"))
        .singleElement()
        .matches(frame -> frame.getLineNumber() > 0);
  }

  @ParameterizedTest
  @ValueSource(ints = {V1_1, V1_4, V1_6, V17})
  void weavesBodyThatLoopsToStartOverwritesThisAndReturnsWithNonEmptyStack(int version)
      throws Exception {
    IntUnaryOperator countdownOperator =
        assembleOperator(
            version,
            AdviceMode.FULL,
            code -> {
              Label start = new Label();
              code.visitLabel(start);
              code.visitIincInsn(1, -1);
              code.visitVarInsn(ILOAD, 1);
              code.visitJumpInsn(IFGT, start);
              code.visitInsn(DCONST_1);
              code.visitVarInsn(DSTORE, 0);
              code.visitInsn(LCONST_1);
              code.visitInsn(ACONST_NULL);
              code.visitInsn(ICONST_5);
              code.visitInsn(IRETURN);
            });

    assertThat(countdownOperator.applyAsInt(3)).isEqualTo(5);
    assertThat(events).containsExactly("advice enters [3]", "advice exits 5");
  }

  @ParameterizedTest
  @EnumSource
  void weavesBodyWithSubroutines(AdviceMode adviceMode) throws Exception {
    IntUnaryOperator addTwoOperator =
        assembleOperator(
            V1_4,
            adviceMode,
            code -> {
              Label subroutine = new Label();
              code.visitJumpInsn(JSR, subroutine);
              code.visitJumpInsn(JSR, subroutine);
              code.visitVarInsn(ILOAD, 1);
              code.visitInsn(IRETURN);
              code.visitLabel(subroutine);
              code.visitVarInsn(ASTORE, 2);
              code.visitIincInsn(1, 1);
              code.visitVarInsn(RET, 2);
            });

    assertThat(addTwoOperator.applyAsInt(3)).isEqualTo(5);
    assertThat(events).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {V1_4, V17})
  void weavesBodyTooLargeForShortJumps(int version) throws Exception {
    IntUnaryOperator largeOperator =
        assembleOperator(
            version,
            AdviceMode.FULL,
            code -> {
              for (int i = 0; i < 15_000; i++) {
                code.visitIincInsn(1, 1);
              }
              code.visitVarInsn(ILOAD, 1);
              code.visitInsn(IRETURN);
            });

    assertThat(largeOperator.applyAsInt(1)).isEqualTo(15_001);
    assertThat(events).containsExactly("advice enters [1]", "advice exits 15001");
  }

  @Test
  void libraryWovenWithFourNestedAdvicesVerifiesAndRuns() throws Exception {
    List<MethodAdvice> adviceList =
        List.of(
            new RecordingAdvice("a"),
            createStubAdvice(null, null),
            new RecordingAdvice("c"),
            createArgumentAdvice());
    var classes = new HashMap<String, byte[]>();
    var location = ConfigFactory.class.getProtectionDomain().getCodeSource().getLocation();
    try (var jar = new ZipFile(new File(location.toURI()))) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().matches("com/.*\\.class")) {
          classes.put(
              entry.getName().replace(".class", "").replace('/', '.'),
              weave(
                  jar.getInputStream(entry).readAllBytes(),
                  adviceList,
                  List.of(
                      AdviceMode.LEAN,
                      AdviceMode.REPLAYABLE,
                      AdviceMode.LEAN,
                      AdviceMode.MUTABLE_ARGUMENTS)));
        }
      }
    }
    ClassLoader loader = createLoader(classes);
    for (String name : List.copyOf(classes.keySet())) {
      Class.forName(name, true, loader);
    }
    String text = "a { b = [1, 2.5, ${c}] }, c = x y";

    Object parsed =
        loader
            .loadClass(ConfigFactory.class.getName())
            .getMethod("parseString", String.class)
            .invoke(null, text);

    assertThat(parsed).hasToString(ConfigFactory.parseString(text).toString());
    assertThat(events).hasSizeGreaterThan(1000);
  }
}
