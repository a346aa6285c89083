package dev.weir.weave.link;

import java.util.Map;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.commons.ClassRemapper;
import net.bytebuddy.jar.asm.commons.Remapper;
import net.bytebuddy.utility.OpenedClassReader;

/**
 * Replaces package prefixes in class names and string constants, as a shading tool does. The
 * longest matching prefix applies.
 */
final class PackageRemapper extends Remapper {
  private final Map<String, String> packageMapping;

  private PackageRemapper(Map<String, String> packageMapping) {
    super(OpenedClassReader.ASM_API);
    this.packageMapping = packageMapping;
  }

  static byte[] remapClass(byte[] classFile, Map<String, String> packageMapping) {
    ClassWriter writer = new ClassWriter(0);
    new ClassReader(classFile)
        .accept(new ClassRemapper(writer, new PackageRemapper(packageMapping)), 0);
    return writer.toByteArray();
  }

  @Override
  public String map(String internalName) {
    return replacePrefix(internalName.replace('/', '.')).replace('.', '/');
  }

  @Override
  public Object mapValue(Object value) {
    return value instanceof String ? replacePrefix((String) value) : super.mapValue(value);
  }

  private String replacePrefix(String name) {
    String result = name;
    int matchLength = 0;
    for (Map.Entry<String, String> entry : packageMapping.entrySet()) {
      if (entry.getKey().length() > matchLength && name.startsWith(entry.getKey())) {
        matchLength = entry.getKey().length();
        result = entry.getValue().concat(name.substring(matchLength));
      }
    }
    return result;
  }
}
