package dev.weir.weave;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import javax.naming.ldap.Rdn;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.dynamic.loading.ByteArrayClassLoader;
import org.junit.jupiter.api.Test;

/** Tests which methods a module's pointcuts select. */
class WeavingTransformerTest {
  /** The classes of the tests' own loader count as Weir's, and are never woven. */
  private static final ClassLoader APPLICATION_LOADER =
      new ClassLoader(WeavingTransformerTest.class.getClassLoader()) {};

  private final List<Object> receivers = new ArrayList<>();
  private final List<ProceedingJoinPoint> joinPoints = new ArrayList<>();

  public static class Formatter {
    public static String format(String text) {
      return "static " + text;
    }

    public String format(Object value) {
      return "instance " + value;
    }
  }

  public static class HidingFormatter extends Formatter {
    public static String format(String text) {
      return "hiding " + text;
    }
  }

  /** Its advice replaces the first argument. */
  private class ReplacingModule extends InstrumentationModule<String> {
    ReplacingModule() {
      super(null, "java/lang");
    }

    @Override
    protected MethodAdvice createAdvice(String replacement) {
      return new MethodAdvice() {
        @Override
        protected Object onEnter(Object self, Object[] arguments, ProceedingJoinPoint joinPoint) {
          receivers.add(self);
          joinPoints.add(joinPoint);
          arguments[0] = replacement;
          return null;
        }
      };
    }
  }

  private ReplacingModule module = new ReplacingModule();

  /** Returns null if nothing is woven. */
  private byte[] transform(Class<?> type) throws IOException {
    var transformer = new WeavingTransformer(null);
    transformer.instrumentations = List.of(new LibraryTypeInstrumentation(module.pointcuts));
    return transformer.transform(
        type.getModule().isNamed() ? type.getClassLoader() : APPLICATION_LOADER,
        type.getName().replace('.', '/'),
        type,
        null,
        ClassFileLocator.ForClassLoader.read(type));
  }

  private Class<?> loadWovenCopy(Class<?> type) throws Exception {
    return new ByteArrayClassLoader.ChildFirst(
            APPLICATION_LOADER, Map.of(type.getName(), transform(type)))
        .loadClass(type.getName());
  }

  private List<Object> callBothFormatMethods() throws Exception {
    Class<?> woven = loadWovenCopy(Formatter.class);
    Object instance = woven.getConstructor().newInstance();
    return List.of(
        woven.getMethod("format", String.class).invoke(null, "original"),
        woven.getMethod("format", Object.class).invoke(instance, "original"));
  }

  @Test
  void instancePointcutSkipsStaticMethod() throws Exception {
    module.addPointcut("new", AdviceMode.MUTABLE_ARGUMENTS, Formatter.class.getName(), "format(");

    assertThat(callBothFormatMethods()).containsExactly("static original", "instance new");
    assertThat(receivers).singleElement().isNotNull();
  }

  @Test
  void staticPointcutSkipsInstanceMethodAndHidingMethodOfSubclass() throws Exception {
    module.addStaticPointcut(
        "new", AdviceMode.MUTABLE_ARGUMENTS, Formatter.class.getName(), "format(");

    assertThat(callBothFormatMethods()).containsExactly("static new", "instance original");
    assertThat(receivers).singleElement().isNull();
    assertThat(transform(HidingFormatter.class)).isNull();
  }

  @Test
  void methodSelectedTwiceIsWovenOnceWithBothCapabilities() throws Exception {
    module.addPointcut("new", AdviceMode.MUTABLE_ARGUMENTS, Formatter.class.getName(), "format(");
    module.addPointcut("new", AdviceMode.REPLAYABLE, Formatter.class.getName(), "format(");

    assertThat(callBothFormatMethods()).containsExactly("static original", "instance new");
    assertThat(joinPoints).singleElement().isNotNull();
  }

  @Test
  void replacesArgumentOfStaticJdkMethod() throws Exception {
    module.addStaticPointcut(
        "a,b", AdviceMode.MUTABLE_ARGUMENTS, Rdn.class.getName(), "escapeValue(");

    assertThat(
            loadWovenCopy(Rdn.class)
                .getMethod("escapeValue", Object.class)
                .invoke(null, "original"))
        .isEqualTo("a\\,b");
  }

  @Test
  void weavesOnlyTheJdkClassesThatPointcutsName() throws Exception {
    module.addPointcut("", AdviceMode.LEAN, ThreadPoolExecutor.class.getName(), "execute(");
    module.addStaticPointcut("", AdviceMode.LEAN, DriverManager.class.getName(), "getConnection(");

    assertThat(transform(ThreadPoolExecutor.class)).isNotNull();
    assertThat(transform(DriverManager.class)).isNotNull();
    assertThat(transform(ScheduledThreadPoolExecutor.class)).isNull();
  }

  @Test
  void moduleCanExcludeJdkTypes() throws Exception {
    module =
        new ReplacingModule() {
          @Override
          protected boolean weavesJdkTypes() {
            return false;
          }
        };
    module.addPointcut("", AdviceMode.LEAN, ThreadPoolExecutor.class.getName(), "execute(");

    assertThat(transform(ThreadPoolExecutor.class)).isNull();
  }

  @Test
  void typedAdapterClassIsNotEligibleInAnyLoader() {
    assertThat(
            WeavingTransformer.isEligible(
                APPLICATION_LOADER, "dev.weir.adapter.servlet.typed.Listener", List.of()))
        .isFalse();
    assertThat(
            WeavingTransformer.isEligible(
                APPLICATION_LOADER, "com.example.typed.Listener", List.of()))
        .isTrue();
  }
}
