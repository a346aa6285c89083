package dev.weir.launch;

import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.security.ProtectionDomain;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * Loads Weir and its libraries from {@code private/} in the jar. It is child-first and delegates
 * only to the JDK, so nothing on the application's class path or module path can shadow them.
 */
final class AgentClassLoader extends ClassLoader {
  static {
    registerAsParallelCapable();
  }

  private final ZipFile jar;

  // Cached, because a SecurityManager would deny these lookups on application threads.
  private final ClassLoader platformLoader = getParent();
  private final ProtectionDomain protectionDomain = Launcher.class.getProtectionDomain();

  AgentClassLoader(File file) throws IOException {
    super(findPlatformLoader());
    jar = new ZipFile(file);
    String version = Launcher.class.getPackage().getImplementationVersion();
    definePackage("dev.weir.cli", null, null, null, "Weir", version, null, null);
  }

  private static ClassLoader findPlatformLoader() {
    ClassLoader loader = getSystemClassLoader();
    while (loader.getParent() != null) {
      loader = loader.getParent();
    }
    return loader;
  }

  private @Nullable ZipEntry findEntry(String resource) {
    return jar.getEntry("private/" + resource + ".bin");
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    ZipEntry entry = name.startsWith("java.") ? null : findEntry(name.replace('.', '/') + ".class");
    if (entry == null) {
      return platformLoader.loadClass(name);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : defineFromEntry(name, entry);
    }
  }

  private Class<?> defineFromEntry(String name, ZipEntry entry) throws ClassNotFoundException {
    byte[] bytes = new byte[(int) entry.getSize()];
    try (DataInputStream in = new DataInputStream(jar.getInputStream(entry))) {
      in.readFully(bytes);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
    return defineClass(name, bytes, 0, bytes.length, protectionDomain);
  }

  @Override
  public @Nullable InputStream getResourceAsStream(String name) {
    ZipEntry entry = findEntry(name);
    try {
      return entry == null ? null : jar.getInputStream(entry);
    } catch (IOException e) {
      return null;
    }
  }
}
