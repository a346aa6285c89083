package dev.weir.bench;

import static org.objectweb.asm.Opcodes.ACC_ABSTRACT;
import static org.objectweb.asm.Opcodes.ACC_INTERFACE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.RETURN;
import static org.objectweb.asm.Opcodes.V1_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/**
 * Writes the jar that {@link LargeServer} loads. Each package has an interface, a base class, and
 * services that inherit both. One service in ten has a method whose name matches a JDBC pointcut.
 */
final class LargeAppJar {
  private static final int METHODS_PER_CLASS = 12;
  private static final String OBJECT = "java/lang/Object";

  private LargeAppJar() {}

  static Path write() throws IOException {
    Path jar = BenchmarkFiles.getTempDirectory().resolve("large.jar");
    try (JarOutputStream out =
        new JarOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
      for (int i = 0; i < LargeServer.CLASS_COUNT; i++) {
        String name = LargeServer.getServiceClassName(i).replace('.', '/');
        String packagePrefix = name.substring(0, name.lastIndexOf('/') + 1);
        if (i % LargeServer.CLASSES_PER_PACKAGE == 0) {
          addEntry(
              out,
              packagePrefix + "Api",
              createClass(ACC_INTERFACE | ACC_ABSTRACT, packagePrefix + "Api", OBJECT));
          addEntry(out, packagePrefix + "Base", createClass(0, packagePrefix + "Base", OBJECT));
        }
        ClassWriter service = createClass(0, name, packagePrefix + "Base", packagePrefix + "Api");
        addMethod(service, ACC_STATIC, "find");
        for (int methodIndex = 1; methodIndex < METHODS_PER_CLASS; methodIndex++) {
          addMethod(service, 0, methodIndex == 1 && i % 10 == 0 ? "close" : "work" + methodIndex);
        }
        addEntry(out, name, service);
      }
    }
    return jar;
  }

  private static ClassWriter createClass(
      int accessFlags, String name, String superName, String... interfaces) {
    ClassWriter classWriter = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    classWriter.visit(V1_8, ACC_PUBLIC | accessFlags, name, null, superName, interfaces);
    return classWriter;
  }

  private static void addMethod(ClassWriter classWriter, int accessFlags, String name) {
    MethodVisitor methodVisitor =
        classWriter.visitMethod(ACC_PUBLIC | accessFlags, name, "()V", null, null);
    methodVisitor.visitInsn(RETURN);
    methodVisitor.visitMaxs(0, 0);
  }

  private static void addEntry(JarOutputStream jar, String name, ClassWriter classWriter)
      throws IOException {
    jar.putNextEntry(new JarEntry(name + ".class"));
    jar.write(classWriter.toByteArray());
  }
}
