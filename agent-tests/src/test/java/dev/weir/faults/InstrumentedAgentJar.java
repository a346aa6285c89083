package dev.weir.faults;

import com.example.fixture.faults.FaultInjector;
import dev.weir.harness.Jvm;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * A copy of the built agent jar in which each of Weir's methods first calls {@link FaultInjector}.
 */
final class InstrumentedAgentJar {
  private static final String INJECTOR_INTERNAL_NAME = Type.getInternalName(FaultInjector.class);
  private static final String PACKAGES =
      "adapter|admin|boot|config(?!/remote)|discovery|engine|event|guard|rule|time|weave";

  private InstrumentedAgentJar() {}

  /** Creates the jar in {@code directory} and returns the JVM options that load it. */
  static List<String> createJvmOptions(Path directory, Path rulesFile) throws IOException {
    Path jarCopy = Files.copy(Jvm.AGENT_JAR, directory.resolve("weir-agent.jar"));
    try (FileSystem jar = FileSystems.newFileSystem(jarCopy);
        Stream<Path> entries = Files.walk(jar.getPath("private/dev/weir"))) {
      for (Path entry : entries.toList()) {
        if (entry.toString().matches("private/dev/weir/(" + PACKAGES + ")/.*\\.class\\.bin")) {
          Files.write(entry, instrumentClass(Files.readAllBytes(entry)));
        }
      }
    }
    Path bootDirectory = directory.resolve("boot");
    Path injectorClassFile = bootDirectory.resolve(INJECTOR_INTERNAL_NAME + ".class");
    Files.createDirectories(injectorClassFile.getParent());
    Files.copy(Jvm.FIXTURE_CLASSES.resolve(INJECTOR_INTERNAL_NAME + ".class"), injectorClassFile);
    return List.of("-Xbootclasspath/a:" + bootDirectory, "-javaagent:" + jarCopy + "=" + rulesFile);
  }

  private static byte[] instrumentClass(byte[] classBytes) {
    ClassNode classNode = new ClassNode();
    new ClassReader(classBytes).accept(classNode, 0);
    String owner = classNode.name.substring("dev/weir/".length()).replace('/', '.');
    for (MethodNode method : classNode.methods) {
      // Skip synthetic accessors and bridges: they only access a field or call a method that has
      // its own injection point.
      if (method.instructions.size() > 0
          && !method.name.startsWith("access$")
          && (method.access & Opcodes.ACC_BRIDGE) == 0) {
        insertInjectionPoint(method, owner + "." + method.name);
      }
    }
    ClassWriter classWriter = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    classNode.accept(classWriter);
    return classWriter.toByteArray();
  }

  /**
   * Inserts the call at method entry, or inside the first {@code try} block if no call precedes
   * that block.
   */
  private static void insertInjectionPoint(MethodNode method, String qualifiedName) {
    AbstractInsnNode instruction = method.instructions.getFirst();
    List<LabelNode> tryStarts = method.tryCatchBlocks.stream().map(block -> block.start).toList();
    while (!tryStarts.contains(instruction) && isLocalOrConstantInstruction(instruction)) {
      instruction = instruction.getNext();
    }
    LabelNode entry = new LabelNode();
    for (TryCatchBlockNode block : method.tryCatchBlocks) {
      block.start = block.start == instruction ? entry : block.start;
    }
    InsnList injectorCall = new InsnList();
    injectorCall.add(entry);
    injectorCall.add(new LdcInsnNode(qualifiedName));
    injectorCall.add(
        new MethodInsnNode(
            Opcodes.INVOKESTATIC,
            INJECTOR_INTERNAL_NAME,
            "onMethodEntry",
            "(Ljava/lang/String;)V"));
    method.instructions.insertBefore(
        tryStarts.contains(instruction) ? instruction : method.instructions.getFirst(),
        injectorCall);
  }

  private static boolean isLocalOrConstantInstruction(AbstractInsnNode instruction) {
    return instruction instanceof VarInsnNode || instruction.getOpcode() <= Opcodes.ICONST_5;
  }
}
