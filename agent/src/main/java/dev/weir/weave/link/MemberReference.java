package dev.weir.weave.link;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/** A reference to a field, method or constructor, resolved by reflection as the JVM would. */
final class MemberReference {
  final String ownerName;
  private final String name;
  private final String descriptor;
  private final boolean isStatic;
  private final boolean isInterfaceMethod;

  MemberReference(
      String owner, String name, String descriptor, boolean isStatic, boolean isInterfaceMethod) {
    ownerName = owner.replace('/', '.');
    this.name = name;
    this.descriptor = descriptor;
    this.isStatic = isStatic;
    this.isInterfaceMethod = isInterfaceMethod;
  }

  /** Throws unless code in {@code caller} can link to this member of {@code owner}. */
  void check(Class<?> owner, Class<?> caller) throws IncompatibleLibraryException {
    Member member = resolve(owner);
    if (member == null) {
      throw createException("is missing");
    }
    if (!isField() && owner.isInterface() != isInterfaceMethod) {
      throw createException(isInterfaceMethod ? "is not in an interface" : "is in an interface");
    }
    int modifiers = member.getModifiers();
    if (Modifier.isStatic(modifiers) != isStatic) {
      throw createException(isStatic ? "is not static" : "is static");
    }
    Class<?> declaringClass = member.getDeclaringClass();
    if (!Modifier.isPublic(modifiers)
        && !(Modifier.isProtected(modifiers) && declaringClass.isAssignableFrom(caller))
        && !AdapterClassLoader.isTypedClass(declaringClass.getName())) {
      throw createException("is not accessible");
    }
  }

  private IncompatibleLibraryException createException(String mismatch) {
    return new IncompatibleLibraryException(
        ownerName + "." + name + (isField() ? " " : descriptor + " ") + mismatch);
  }

  private boolean isField() {
    return descriptor.charAt(0) != '(';
  }

  /**
   * Searches the public members first. Reflection loads every class in the signatures that it
   * returns, and a private member may name an optional dependency that is absent.
   */
  @Nullable Member resolve(Class<?> owner) {
    if (name.equals("<init>")) {
      Member member = findMatch(owner.getConstructors());
      return member != null ? member : findMatch(owner.getDeclaredConstructors());
    }
    Member member = findMatch(isField() ? owner.getFields() : owner.getMethods());
    Class<?> type = owner;
    while (member == null && type != null) {
      member = findMatch(isField() ? type.getDeclaredFields() : type.getDeclaredMethods());
      type = type.isInterface() ? Object.class : type.getSuperclass();
    }
    return member;
  }

  private @Nullable Member findMatch(Member[] members) {
    for (Member member : members) {
      if ((member instanceof Constructor || member.getName().equals(name))
          && getDescriptor(member).equals(descriptor)) {
        return member;
      }
    }
    return null;
  }

  private static String getDescriptor(Member member) {
    if (member instanceof Field) {
      return Type.getDescriptor(((Field) member).getType());
    }
    return member instanceof Method
        ? Type.getMethodDescriptor((Method) member)
        : Type.getConstructorDescriptor((Constructor<?>) member);
  }
}
