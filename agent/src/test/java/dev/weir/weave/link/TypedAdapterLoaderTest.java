package dev.weir.weave.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.weir.event.AgentLogger;
import dev.weir.event.Severity;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Links {@code typed.SampleAdapter} to versions of its library that each test compiles. */
class TypedAdapterLoaderTest {
  private static final String PACKAGE = "com.example.library";
  private static final Map<String, String> SOURCES =
      Map.of(
          "Client",
          """
          public class Client {
            public String name = "field";
            public static Client create() { return new Client(); }
            public String send(Listener listener) { return "" + listener.onResponse("body"); }
            public String getVersion() { return "1.0"; }
            private void useOptionalDependency(OptionalDependency dependency) {}
            public static class Subclass extends Client {}
          }
          class OptionalDependency {}
          """,
          "Listener",
          "public interface Listener { String onResponse(String body); }",
          "Handler",
          "public abstract class Handler { protected String getPrefix() { return \"prefix \"; } }");

  @TempDir Path directory;

  private final AtomicInteger constructorCallCount = new AtomicInteger();
  private Runnable constructorAction = () -> {};

  /** If not null, the library's loader fails once to load this class, as on a stack overflow. */
  private String overflowingClassName;

  private SampleLoader adapters;

  @SuppressWarnings("rawtypes")
  private final class SampleLoader extends TypedAdapterLoader<Supplier> {
    /** The library name is unique, because equal warnings are logged once per JVM. */
    SampleLoader(Runnable action) {
      super(
          directory.getFileName().toString(),
          Supplier.class,
          "dev.weir.weave.link.typed.SampleAdapter",
          action);
    }

    @Override
    protected Class<?> findAnchorClass(Class<?> type) {
      return type == null || type.getName().endsWith(".Client")
          ? type
          : findAnchorClass(type.getSuperclass());
    }

    @Override
    protected Map<String, String> getPackageMapping(Class<?> anchorClass) {
      return Map.of("com.", "com.", PACKAGE + ".", anchorClass.getPackageName() + ".");
    }
  }

  /** Like an OSGi bundle's loader, it sees only its own classes and {@code java.*}. */
  private final class LibraryLoader extends ClassLoader {
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (name.equals(overflowingClassName)) {
        overflowingClassName = null;
        throw new ClassNotFoundException(name, new StackOverflowError());
      }
      Class<?> loaded = name.startsWith("java.") ? Class.forName(name) : findLoadedClass(name);
      try {
        if (loaded != null) {
          return loaded;
        }
        byte[] bytes = Files.readAllBytes(getClassFile(name));
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name);
      }
    }
  }

  @BeforeEach
  void createLoaderAndLog() throws IOException {
    adapters =
        new SampleLoader(() -> {
          constructorCallCount.incrementAndGet();
          constructorAction.run();
        });
    AgentLogger.configure(Severity.INFO, Files.createFile(directory.resolve("log")).toString());
  }

  @AfterEach
  void restoreLog() {
    AgentLogger.configure(Severity.INFO, null);
  }

  private Path getClassFile(String className) {
    return directory.resolve(className.replace('.', '/') + ".class");
  }

  private Class<?> compileLibrary(String packageName) throws Exception {
    return compileLibrary(packageName, "", "");
  }

  /** Replaces {@code oldText} in the sources, and returns the library's {@code Client}. */
  private Class<?> compileLibrary(String packageName, String oldText, String newText)
      throws Exception {
    for (var source : SOURCES.entrySet()) {
      Files.writeString(
          directory.resolve(source.getKey() + ".java"),
          "package " + packageName + "; " + source.getValue().replace(oldText, newText));
    }
    int exitStatus =
        ToolProvider.findFirst("javac")
            .orElseThrow()
            .run(
                System.out,
                System.err,
                "-proc:none",
                "-cp",
                directory.toString(),
                "-d",
                directory.toString(),
                directory + "/Client.java",
                directory + "/Listener.java",
                directory + "/Handler.java");
    assertThat(exitStatus).isZero();
    return new LibraryLoader().loadClass(packageName + ".Client");
  }

  private List<String> readLog() throws IOException {
    return Files.readAllLines(directory.resolve("log"));
  }

  private void assertDisabledWithOneWarning(Class<?> client, String expectedReason)
      throws Exception {
    assertThat(adapters.find(client)).isNull();
    assertThat(adapters.find(client)).isNull();
    assertThat(adapters.find(new LibraryLoader().loadClass(client.getName()))).isNull();
    assertThat(readLog())
        .singleElement()
        .asString()
        .contains("[WARN]", "are not guarded", expectedReason);
  }

  @ParameterizedTest
  @CsvSource({PACKAGE, "acme.shaded.library"})
  void linksToOriginalOrRelocatedLibrary(String packageName) throws Exception {
    assertThat(adapters.find(compileLibrary(packageName)).get())
        .isEqualTo(
            List.of("field", "prefix body", packageName + ".attribute", "SocketFactory", "1.0"));
    assertThat(readLog()).isEmpty();
  }

  @Test
  void createsOneAdapterForEachCopyOfLibrary() throws Exception {
    Class<?> client = compileLibrary(PACKAGE);
    Class<?> subclass = client.getClassLoader().loadClass(client.getName() + "$Subclass");
    Class<?> secondCopy = new LibraryLoader().loadClass(client.getName());

    assertThat(adapters.find(subclass))
        .isSameAs(adapters.find(client))
        .isNotSameAs(adapters.find(secondCopy));
    assertThat(adapters.find(String.class)).isNull();
    assertThat(constructorCallCount).hasValue(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          String send(         | Object send(            | Client.send(Lcom/example/library/Listener;)Ljava/lang/String; is missing
          create()             | newClient()             | Client.create()Lcom/example/library/Client; is missing
          String name          | String label            | Client.name is missing
          String name          | Object name             | Client.name is missing
          public String name   | public static String name | Client.name is static
          static Client create | Client create           | is not static
          public String send   | public static String send | is static
          protected String     | private String          | getPrefix()Ljava/lang/String; is not accessible
          public interface     | interface               | class com.example.library.Listener is not accessible
          class Handler {      | class Handler { Handler() {} | Handler.<init>()V is not accessible
          class Handler {      | class Handler { protected Handler(int size) {} | Handler.<init>()V is missing
          abstract class       | final class             | IncompatibleClassChangeError
          Listener {           | Listener { void onError(); | Listener.onError is abstract
          class Handler {      | class Handler { protected abstract void close(); | Handler.close is abstract
          """)
  void incompatibleMemberDisablesAdapter(String oldText, String newText, String expectedReason)
      throws Exception {
    Class<?> client = compileLibrary(PACKAGE, oldText, newText);

    assertDisabledWithOneWarning(client, expectedReason);
    assertThat(constructorCallCount).hasValue(0);
  }

  @Test
  void missingClassDisablesAdapter() throws Exception {
    Class<?> client = compileLibrary(PACKAGE);
    Files.delete(getClassFile(PACKAGE + ".Handler"));

    assertDisabledWithOneWarning(client, "class com.example.library.Handler is missing");
  }

  @Test
  void missingPrivateFieldDisablesAdapterWithoutRepeatingConstructor() throws Exception {
    constructorAction =
        () -> {
          throw new IllegalStateException(new NoSuchFieldException("socket"));
        };

    assertDisabledWithOneWarning(compileLibrary(PACKAGE), "NoSuchFieldException: socket");
    assertThat(constructorCallCount).as("once for each of two copies").hasValue(2);
  }

  @Test
  void missingClassInPrivateSignatureIsCompatible() throws Exception {
    Class<?> client = compileLibrary(PACKAGE);
    Files.delete(getClassFile(PACKAGE + ".OptionalDependency"));

    assertThat(adapters.find(client)).isNotNull();
  }

  @Test
  void newDefaultMethodIsCompatible() throws Exception {
    Class<?> client = compileLibrary(PACKAGE, "Listener {", "Listener { default void onError() {}");

    assertThat(adapters.find(client)).isNotNull();
  }

  @Test
  void incompatibleOptionalPartIsOmittedWithoutWarning() throws Exception {
    Class<?> client = compileLibrary(PACKAGE, "getVersion", "getRelease");

    assertThat((List<?>) adapters.find(client).get()).last().isEqualTo("no version");
    assertThat(readLog()).isEmpty();
  }

  @Test
  void retriesAfterStackOverflowInLibraryClassLoader() throws Exception {
    overflowingClassName = PACKAGE + ".Handler";

    assertRetriedAfterStackOverflow(compileLibrary(PACKAGE));
  }

  @Test
  void retriesAfterStackOverflowInConstructor() throws Exception {
    constructorAction =
        () -> {
          if (constructorCallCount.get() == 1) {
            throw new StackOverflowError();
          }
        };

    assertRetriedAfterStackOverflow(compileLibrary(PACKAGE));
  }

  private void assertRetriedAfterStackOverflow(Class<?> client) throws IOException {
    assertThatThrownBy(() -> adapters.find(client)).isInstanceOf(StackOverflowError.class);
    assertThat(adapters.find(client)).isNotNull();
    assertThat(readLog()).isEmpty();
  }

  @Test
  void libraryLoaderIsCollectedWhileAdapterLoaderIsReachable() throws Exception {
    WeakReference<ClassLoader> libraryLoader = useLibraryOnce();

    await()
        .until(() -> {
          System.gc();
          return libraryLoader.refersTo(null);
        });
    assertThat(adapters.find(String.class)).isNull();
  }

  private WeakReference<ClassLoader> useLibraryOnce() throws Exception {
    Class<?> client = compileLibrary(PACKAGE);
    assertThat(adapters.find(client).get()).isNotNull();
    return new WeakReference<>(client.getClassLoader());
  }
}
