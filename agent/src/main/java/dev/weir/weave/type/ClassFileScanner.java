package dev.weir.weave.type;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.utility.OpenedClassReader;

/**
 * Scans the class file of a loading class. Skips over fields and methods, which is much cheaper
 * than visiting them.
 */
public final class ClassFileScanner {
  private static final int MEMBER_HEADER_BYTES = 8;
  private static final int ATTRIBUTE_HEADER_BYTES = 6;

  public final ClassReader reader;
  private final byte[] bytes;
  private final char[] buffer;
  private final int interfaceCount;

  private final int[] methodOffsets;

  /** In class file order. */
  public final List<String> methodNames;

  public ClassFileScanner(byte[] bytes) {
    this.bytes = bytes;
    reader = OpenedClassReader.of(bytes, true);
    buffer = new char[reader.getMaxStringLength()];
    interfaceCount = reader.readUnsignedShort(reader.header + 6);
    int offset = reader.header + 8 + 2 * interfaceCount;
    int fieldCount = reader.readUnsignedShort(offset);
    offset += 2;
    for (int i = 0; i < fieldCount; i++) {
      offset = skipMember(offset);
    }
    methodOffsets = new int[reader.readUnsignedShort(offset)];
    offset += 2;
    methodNames = new ArrayList<>(methodOffsets.length);
    for (int i = 0; i < methodOffsets.length; i++) {
      methodOffsets[i] = offset;
      methodNames.add(reader.readUTF8(offset + 2, buffer));
      offset = skipMember(offset);
    }
  }

  private int skipMember(int memberOffset) {
    int offset = memberOffset + MEMBER_HEADER_BYTES;
    for (int remaining = reader.readUnsignedShort(memberOffset + 6); remaining > 0; remaining--) {
      offset = skipAttribute(offset);
    }
    return offset;
  }

  private int skipAttribute(int attributeOffset) {
    return attributeOffset + ATTRIBUTE_HEADER_BYTES + reader.readInt(attributeOffset + 2);
  }

  /** Returns whether a superclass method may implement an interface that this class declares. */
  public boolean mayInheritInterfaceMethods() {
    return interfaceCount > 0 && !"java/lang/Object".equals(reader.getSuperName());
  }

  /**
   * Returns whether the constant pool contains the ASCII string {@code text}, for example as part
   * of a type name.
   */
  public boolean constantPoolContains(String text) {
    return new String(bytes, 0, reader.header, ISO_8859_1).contains(text);
  }

  public int getMajorVersion() {
    return reader.readUnsignedShort(6);
  }

  /**
   * Returns the number of local variable slots of the method at {@code methodIndex}, which must
   * have a body.
   */
  public int getMaxLocals(int methodIndex) {
    int attributeOffset = methodOffsets[methodIndex] + MEMBER_HEADER_BYTES;
    while (!"Code".equals(reader.readUTF8(attributeOffset, buffer))) {
      attributeOffset = skipAttribute(attributeOffset);
    }
    return reader.readUnsignedShort(attributeOffset + ATTRIBUTE_HEADER_BYTES + 2);
  }
}
