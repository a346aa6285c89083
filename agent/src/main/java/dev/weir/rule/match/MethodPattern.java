package dev.weir.rule.match;

import dev.weir.rule.value.ValueObject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code pkg.Class.method} or {@code pkg.Class.method(String, int)}. A nested class may be written
 * with a dot or a dollar.
 */
public final class MethodPattern extends ValueObject implements CallPattern {
  /**
   * Wildcards do not match these, because rejecting them would break collections and log statements
   * that use the object.
   */
  private static final List<String> WILDCARD_EXEMPT_METHODS =
      Arrays.asList("equals", "hashCode", "toString", "finalize", "compareTo");

  /** Normalized by {@link #normalizeClassName}. */
  public final String typePattern;

  public final String namePattern;

  /** Null matches every overload. */
  private final @Nullable List<String> parameterPatterns;

  private final String text;
  private final GlobSet typeGlob;
  private final GlobSet nameGlob;

  /** Throws {@link IllegalArgumentException}, with a hint, if {@code source} is invalid. */
  public MethodPattern(String source) {
    int parenthesisIndex = source.indexOf('(');
    String qualifiedName =
        (parenthesisIndex < 0 ? source : source.substring(0, parenthesisIndex)).trim();
    qualifiedName = qualifiedName.replace("::", ".").replace('#', '.');
    int dotIndex = qualifiedName.lastIndexOf('.');
    if (dotIndex < 0 || !isValidName(qualifiedName, "*.")) {
      throw new IllegalArgumentException(
          "a method pattern names a class and a method, such as \"com.acme.Pricing.discount\"");
    }
    typePattern = normalizeClassName(qualifiedName.substring(0, dotIndex));
    namePattern = qualifiedName.substring(dotIndex + 1);
    parameterPatterns =
        parenthesisIndex < 0
            ? null
            : parseParameters(source.substring(parenthesisIndex + 1).trim());
    text =
        parameterPatterns == null
            ? qualifiedName
            : qualifiedName + "(" + String.join(", ", parameterPatterns) + ")";
    typeGlob = new GlobSet(Collections.singletonList(typePattern));
    nameGlob = new GlobSet(Collections.singletonList(namePattern));
  }

  private static List<String> parseParameters(String afterParenthesis) {
    List<String> parameterPatterns = new ArrayList<>();
    StringBuilder erased = new StringBuilder();
    int genericDepth = 0;
    for (int i = 0; i < afterParenthesis.length() - 1; i++) {
      char c = afterParenthesis.charAt(i);
      if (c == '<' || c == '>') {
        genericDepth += c == '<' ? 1 : -1;
      } else if (genericDepth == 0) {
        erased.append(c);
      }
    }
    boolean valid = afterParenthesis.endsWith(")") && genericDepth == 0;
    if (!erased.toString().trim().isEmpty()) {
      for (String parameter : erased.toString().split(",", -1)) {
        String type = normalizeClassName(parameter.replace("...", "[]").replace(" [", "[").trim());
        valid &= isValidName(type, ".[]");
        parameterPatterns.add(type);
      }
    }
    if (!valid) {
      throw new IllegalArgumentException(
          "write the parameters' types alone, as in (String, int), or none for every overload");
    }
    return parameterPatterns;
  }

  /**
   * Returns whether {@code text} consists of Java identifier characters and {@code
   * extraCharacters}.
   */
  public static boolean isValidName(String text, String extraCharacters) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (!Character.isJavaIdentifierPart(c) && extraCharacters.indexOf(c) < 0) {
        return false;
      }
    }
    return !text.isEmpty() && !text.startsWith(".") && !text.endsWith(".") && !text.contains("..");
  }

  /**
   * Returns whether any of {@code patterns} matches a method. {@code classNames} has the names of
   * the method's class and its supertypes.
   */
  public static boolean anyMatches(
      List<CallPattern> patterns,
      Collection<String> classNames,
      String methodName,
      List<String> parameterTypes) {
    for (CallPattern candidate : patterns) {
      MethodPattern pattern = (MethodPattern) candidate;
      if (pattern.matchesName(methodName) && pattern.matchesParameters(parameterTypes)) {
        for (String className : classNames) {
          if (pattern.matchesType(className)) {
            return true;
          }
        }
      }
    }
    return false;
  }

  /** Replaces each {@code $} in {@code className} with a dot. */
  public static String normalizeClassName(String className) {
    return className.replace('$', '.');
  }

  /** Returns whether the class part has no wildcard. */
  public boolean hasExactType() {
    return typePattern.indexOf('*') < 0;
  }

  public boolean matchesType(String className) {
    return typeGlob.matches(normalizeClassName(className));
  }

  public boolean matches(MethodSignature method) {
    return matchesType(method.className)
        && matchesName(method.name)
        && matchesParameters(method.parameterTypes);
  }

  public boolean matchesName(String methodName) {
    return namePattern.equals(methodName)
        || (!WILDCARD_EXEMPT_METHODS.contains(methodName) && nameGlob.matches(methodName));
  }

  /** {@code parameterTypes} has fully qualified names, such as {@code java.lang.String[]}. */
  public boolean matchesParameters(List<String> parameterTypes) {
    if (parameterPatterns == null) {
      return true;
    }
    boolean isMatch = parameterPatterns.size() == parameterTypes.size();
    for (int i = 0; isMatch && i < parameterPatterns.size(); i++) {
      isMatch =
          ("." + normalizeClassName(parameterTypes.get(i)))
              .endsWith("." + parameterPatterns.get(i));
    }
    return isMatch;
  }

  @Override
  public String toString() {
    return text;
  }

  @Override
  protected List<?> listValues() {
    return Collections.singletonList(text);
  }
}
