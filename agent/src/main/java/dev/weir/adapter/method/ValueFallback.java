package dev.weir.adapter.method;

import dev.weir.rule.FallbackSpec;
import dev.weir.weave.type.TypeHierarchyResolver;
import dev.weir.weave.type.TypeInfo;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Implements {@code fallback.value}. */
final class ValueFallback extends MethodFallback {
  /** Each call gets a new instance, because the caller may modify it. */
  private static final List<Class<?>> CONTAINERS =
      Arrays.<Class<?>>asList(
          ArrayList.class, LinkedHashSet.class, LinkedHashMap.class, TreeSet.class, TreeMap.class);

  private enum Kind {
    /** The content is the immutable value. */
    LITERAL,
    /** The content is the name of an enum constant. */
    ENUM,
    /** There is no content: the type determines the empty array. */
    ARRAY,
    /** The content is the class to instantiate. */
    CONTAINER,
    /** The content is the {@link ValueFallback} for the wrapped value. */
    OPTIONAL
  }

  private final Kind kind;
  private final GenericType type;
  private final @Nullable Object content;

  private ValueFallback(Kind kind, GenericType type, @Nullable Object content) {
    this.kind = kind;
    this.type = type;
    this.content = content;
  }

  static ValueFallback of(
      FallbackSpec.Value value, GenericType type, TypeHierarchyResolver typeResolver)
      throws IncompatibleFallbackException {
    String text = value.text;
    if (type.name.equals("java.util.Optional")) {
      return createOptional(value, type, typeResolver);
    }
    if (text == null && !value.isEmptyCollection) {
      if (type.isPrimitive() && !type.name.equals("void")) {
        throw new IncompatibleFallbackException("null is not a value of " + type);
      }
      return new ValueFallback(Kind.LITERAL, type, null);
    }
    if (type.isVariable || type.getBoxedName().equals("java.lang.Void")) {
      throw new IncompatibleFallbackException("the only value for " + type + " is null");
    }
    return text == null
        ? createEmpty(type, typeResolver)
        : createFromLiteral(text, type, typeResolver);
  }

  /**
   * {@code []} yields an {@code Optional} of an empty container if the type argument allows one,
   * and otherwise an empty {@code Optional}.
   */
  private static ValueFallback createOptional(
      FallbackSpec.Value value, GenericType type, TypeHierarchyResolver typeResolver)
      throws IncompatibleFallbackException {
    boolean isAbsent =
        value.isEmptyCollection && tryCreateEmpty(type.getTypeArgument(), typeResolver) == null;
    return isAbsent
        ? new ValueFallback(Kind.LITERAL, type, Optional.empty())
        : new ValueFallback(Kind.OPTIONAL, type, of(value, type.getTypeArgument(), typeResolver));
  }

  private static ValueFallback createEmpty(GenericType type, TypeHierarchyResolver typeResolver)
      throws IncompatibleFallbackException {
    ValueFallback empty = tryCreateEmpty(type, typeResolver);
    if (empty == null) {
      throw new IncompatibleFallbackException(
          type + " is not an array, list, set or map that Weir can instantiate");
    }
    return empty;
  }

  private static @Nullable ValueFallback tryCreateEmpty(
      GenericType type, TypeHierarchyResolver typeResolver) {
    if (type.isVariable || type.name.equals("java.lang.Object")) {
      return null;
    }
    if (type.name.endsWith("[]")) {
      return new ValueFallback(Kind.ARRAY, type, null);
    }
    for (Class<?> container : CONTAINERS) {
      if (type.isAssignableFrom(GenericType.of(container.getName()), typeResolver)) {
        return new ValueFallback(Kind.CONTAINER, type, container);
      }
    }
    return null;
  }

  private static ValueFallback createFromLiteral(
      String text, GenericType type, TypeHierarchyResolver typeResolver)
      throws IncompatibleFallbackException {
    Object literal;
    try {
      literal = parseLiteral(text, type.getBoxedName());
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new IncompatibleFallbackException("the value is not one of " + type);
    }
    if (literal != null) {
      return new ValueFallback(Kind.LITERAL, type, literal);
    }
    TypeInfo typeInfo = typeResolver.findType(type.name);
    if (typeInfo == null || typeInfo.enumConstants.isEmpty()) {
      throw new IncompatibleFallbackException(
          "fallback.value cannot represent " + type + "; use fallback.method");
    }
    if (!typeInfo.enumConstants.contains(text)) {
      throw new IncompatibleFallbackException(
          "the value is not one of " + type + ": " + typeInfo.enumConstants);
    }
    return new ValueFallback(Kind.ENUM, type, text);
  }

  /** Returns null if the type {@code boxedName} has no literals. */
  private static @Nullable Object parseLiteral(String text, String boxedName) {
    switch (boxedName) {
      case "java.lang.String":
      case "java.lang.CharSequence":
      case "java.lang.Object":
        return text;
      case "java.lang.Boolean":
        checkArgument(text.equals("true") || text.equals("false"));
        return Boolean.valueOf(text);
      case "java.lang.Character":
        checkArgument(text.length() == 1);
        return text.charAt(0);
      case "java.lang.Byte":
        return Byte.valueOf(text);
      case "java.lang.Short":
        return Short.valueOf(text);
      case "java.lang.Integer":
        return Integer.valueOf(text);
      case "java.lang.Long":
        return Long.valueOf(text);
      case "java.lang.Float":
        return Float.valueOf(text);
      case "java.lang.Double":
        return Double.valueOf(text);
      case "java.math.BigInteger":
        return new BigInteger(text);
      case "java.math.BigDecimal":
        return new BigDecimal(text);
      default:
        return null;
    }
  }

  private static void checkArgument(boolean condition) {
    if (!condition) {
      throw new IllegalArgumentException();
    }
  }

  @Override
  LinkedFallback link(@Nullable ClassLoader loader) throws ReflectiveOperationException {
    Object value = createValue(loader);
    return (arguments, ruleName, failure) -> value;
  }

  private @Nullable Object createValue(@Nullable ClassLoader loader)
      throws ReflectiveOperationException {
    if (kind == Kind.ARRAY) {
      Class<?> arrayType =
          MethodType.fromMethodDescriptorString("()" + type.getDescriptor(), loader).returnType();
      return Array.newInstance(arrayType.getComponentType(), 0);
    }
    if (content == null || kind == Kind.LITERAL) {
      return content;
    }
    if (kind == Kind.CONTAINER) {
      return ((Class<?>) content).getConstructor().newInstance();
    }
    if (kind == Kind.OPTIONAL) {
      return Optional.ofNullable(((ValueFallback) content).createValue(loader));
    }
    for (Object constant : Class.forName(type.name, true, loader).getEnumConstants()) {
      if (((Enum<?>) constant).name().equals(content)) {
        return constant;
      }
    }
    throw new NoSuchFieldException(type + "." + content);
  }
}
