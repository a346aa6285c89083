package dev.weir.adapter.method;

import dev.weir.weave.type.TypeHierarchyResolver;
import dev.weir.weave.type.TypeInfo;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A type as a class file names it, with its first type argument. */
final class GenericType {
  private static final String OBJECT = "java.lang.Object";
  private static final GenericType OBJECT_TYPE = new GenericType(OBJECT, false, null);

  private static final List<String> PRIMITIVES =
      Arrays.asList("void", "boolean", "char", "byte", "short", "int", "long", "float", "double");

  /** Name suffixes of the types that can hold an unread HTTP response. */
  private static final String[] RESPONSE_SUFFIXES = {
    "Stream",
    "Reader",
    "Channel",
    "Source",
    "Iterator",
    "Publisher",
    "URLConnection",
    "ResponseBody",
    "HttpEntity",
    "ResponseEntity",
    "Resource",
    "HttpResponse",
    ".Response",
    "Object"
  };

  private static final String PRIMITIVE_DESCRIPTORS = "VZCBSIJFD";
  private static final List<String> WRAPPER_NAMES =
      Arrays.asList(
          "Void", "Boolean", "Character", "Byte", "Short", "Integer", "Long", "Float", "Double");

  /** Erased, such as {@code java.util.List} or {@code int[]}. */
  final String name;

  /** Whether it is a type variable, so that each caller may expect another class. */
  final boolean isVariable;

  private final @Nullable GenericType typeArgument;

  private GenericType(String name, boolean isVariable, @Nullable GenericType typeArgument) {
    this.name = name;
    this.isVariable = isVariable;
    this.typeArgument = typeArgument;
  }

  static GenericType of(String name) {
    return new GenericType(name, false, null);
  }

  static GenericType ofReturnType(TypeInfo.MethodInfo method) {
    String signature = method.signature;
    GenericType generic =
        signature == null ? OBJECT_TYPE : parse(signature, signature.indexOf(')') + 1);
    return new GenericType(method.getReturnType(), generic.isVariable, generic.typeArgument);
  }

  /** Parses the type that starts at {@code index} of the generic {@code signature}. */
  private static GenericType parse(String signature, int index) {
    switch (signature.charAt(index)) {
      case '+':
      case '-':
        return parse(signature, index + 1);
      case '*':
        return OBJECT_TYPE;
      case 'T':
        return new GenericType(OBJECT, true, null);
      case '[':
        GenericType element = parse(signature, index + 1);
        return new GenericType(element.name + "[]", element.isVariable, null);
      case 'L':
        int end = index;
        while (signature.charAt(end) != ';' && signature.charAt(end) != '<') {
          end++;
        }
        return new GenericType(
            signature.substring(index + 1, end).replace('/', '.'),
            false,
            signature.charAt(end) == '<' ? parse(signature, end + 1) : null);
      default:
        return of(PRIMITIVES.get(PRIMITIVE_DESCRIPTORS.indexOf(signature.charAt(index))));
    }
  }

  /** Returns the first type argument, or {@code Object} for a raw type. */
  GenericType getTypeArgument() {
    return typeArgument == null ? OBJECT_TYPE : typeArgument;
  }

  boolean isCompletionStage() {
    return name.equals("java.util.concurrent.CompletableFuture")
        || name.equals("java.util.concurrent.CompletionStage");
  }

  /** Returns whether a {@code CompletableFuture} is assignable to this type. */
  boolean isFuture() {
    return isCompletionStage() || name.equals("java.util.concurrent.Future");
  }

  boolean mayHoldResponse() {
    for (String suffix : RESPONSE_SUFFIXES) {
      if (name.endsWith(suffix)) {
        return true;
      }
    }
    return false;
  }

  boolean isPrimitive() {
    return PRIMITIVES.contains(name);
  }

  String getBoxedName() {
    return isPrimitive() ? "java.lang." + WRAPPER_NAMES.get(PRIMITIVES.indexOf(name)) : name;
  }

  String getDescriptor() {
    if (name.endsWith("[]")) {
      return "[" + of(name.substring(0, name.length() - 2)).getDescriptor();
    }
    return isPrimitive()
        ? String.valueOf(PRIMITIVE_DESCRIPTORS.charAt(PRIMITIVES.indexOf(name)))
        : "L" + name.replace('.', '/') + ";";
  }

  /** Returns whether {@code other} is assignable to this type, ignoring type arguments. */
  boolean isAssignableFrom(GenericType other, TypeHierarchyResolver typeResolver) {
    if (name.equals(other.name) || name.equals(OBJECT)) {
      return true;
    }
    TypeInfo typeInfo = typeResolver.findType(other.getBoxedName());
    return typeInfo != null && typeResolver.getHierarchyNames(typeInfo).contains(name);
  }

  @Override
  public String toString() {
    return isVariable ? "a type variable" : name;
  }
}
