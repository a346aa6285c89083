package dev.weir.weave.link;

import dev.weir.weave.ModuleAccess;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/**
 * Verifies that a typed class, and each typed class that it refers to, can be linked to the
 * library, so that no call fails halfway with a {@link LinkageError}. It initializes no class.
 */
final class ReferenceChecker {
  private final AdapterClassLoader loader;
  private final Set<String> visitedClassNames;
  private final Deque<String> uncheckedClassNames = new ArrayDeque<>();

  /**
   * @param checkedClassNames classes to skip, because an earlier check has accepted them
   */
  ReferenceChecker(AdapterClassLoader loader, Set<String> checkedClassNames) {
    this.loader = loader;
    visitedClassNames = new HashSet<>(checkedClassNames);
  }

  /**
   * Returns the names of the accepted classes. The JVM's own checks throw a {@link LinkageError}.
   */
  Set<String> check(String entryClassName)
      throws IncompatibleLibraryException, ReflectiveOperationException {
    checkClassReference(entryClassName);
    // Classes first: the JVM's own errors about a supertype are less specific.
    Map<String, List<MemberReference>> membersByClassName = new LinkedHashMap<>();
    while (!uncheckedClassNames.isEmpty()) {
      String className = uncheckedClassNames.remove();
      ReferenceCollector references =
          ReferenceCollector.collectReferences(loader.getClassFile(className));
      for (String referencedName : references.classNames) {
        checkClassReference(referencedName);
      }
      membersByClassName.put(className, references.members);
    }
    for (Map.Entry<String, List<MemberReference>> entry : membersByClassName.entrySet()) {
      checkMembers(loader.loadClass(entry.getKey()), entry.getValue());
    }
    return visitedClassNames;
  }

  private void checkMembers(Class<?> type, List<MemberReference> members)
      throws IncompatibleLibraryException, ClassNotFoundException {
    for (MemberReference member : members) {
      if (AdapterClassLoader.isLibraryClass(member.ownerName)
          || AdapterClassLoader.isTypedClass(member.ownerName)) {
        Class<?> owner = loader.loadClass(member.ownerName);
        if (isLibrarySubtype(owner)) {
          member.check(owner, type);
        }
      }
    }
    // Reflection links the class, and so runs the bytecode verifier.
    Object unused = type.getConstructors();
    if (!Modifier.isAbstract(type.getModifiers()) && isLibrarySubtype(type)) {
      checkAbstractMethods(type);
    }
  }

  private void checkClassReference(String className)
      throws IncompatibleLibraryException, ReflectiveOperationException {
    if (AdapterClassLoader.isTypedClass(className) && visitedClassNames.add(className)) {
      uncheckedClassNames.add(className);
    } else if (AdapterClassLoader.isLibraryClass(className) && visitedClassNames.add(className)) {
      Class<?> type = loader.loadClass(className);
      // To the JVM, a protected nested class is public.
      if ((type.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) == 0) {
        throw new IncompatibleLibraryException("class " + className + " is not accessible");
      }
      ModuleAccess.exportPackage(type, loader);
    }
  }

  /** The compiler has checked the members of every other class. */
  private static boolean isLibrarySubtype(@Nullable Class<?> type) {
    if (type == null || !AdapterClassLoader.isTypedClass(type.getName())) {
      return type != null && AdapterClassLoader.isLibraryClass(type.getName());
    }
    for (Class<?> implemented : type.getInterfaces()) {
      if (isLibrarySubtype(implemented)) {
        return true;
      }
    }
    return isLibrarySubtype(type.getSuperclass());
  }

  /** Another version of the library may have added an abstract method to a supertype. */
  private static void checkAbstractMethods(Class<?> type) throws IncompatibleLibraryException {
    for (Method method : type.getMethods()) {
      checkImplemented(method);
    }
    Class<?> superclass = type.getSuperclass();
    while (Modifier.isAbstract(superclass.getModifiers())) {
      for (Method method : superclass.getDeclaredMethods()) {
        if (Modifier.isAbstract(method.getModifiers())) {
          String descriptor = Type.getMethodDescriptor(method);
          checkImplemented(
              new MemberReference(type.getName(), method.getName(), descriptor, false, false)
                  .resolve(type));
        }
      }
      superclass = superclass.getSuperclass();
    }
  }

  private static void checkImplemented(@Nullable Member method)
      throws IncompatibleLibraryException {
    if (method != null && Modifier.isAbstract(method.getModifiers())) {
      throw new IncompatibleLibraryException(
          method.getDeclaringClass().getName()
              + "."
              + method.getName()
              + " is abstract, and Weir does not implement it");
    }
  }
}
