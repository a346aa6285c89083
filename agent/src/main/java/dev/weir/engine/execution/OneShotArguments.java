package dev.weir.engine.execution;

import dev.weir.engine.context.ThreadContext;
import dev.weir.engine.plan.InboundRequest;
import java.io.ByteArrayInputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a method may have consumed one of its arguments. Only a buffer and an in-memory
 * stream show that they were not read; any other one-shot argument counts as consumed.
 */
public final class OneShotArguments {
  /** Types whose content can be read once. An argument whose fields lead to one is one-shot too. */
  private static final List<String> INPUT_TYPES =
      Arrays.asList(
          "java.io.InputStream",
          "java.io.Reader",
          "java.nio.channels.Channel",
          "java.util.Iterator",
          "java.util.Enumeration",
          "java.util.Spliterator",
          "java.util.stream.BaseStream",
          "java.sql.ResultSet",
          "javax.xml.stream.XMLStreamReader",
          "okio.Source");

  /** Types that keep the output of a failed attempt. */
  private static final List<String> OUTPUT_TYPES =
      Arrays.asList(
          "java.io.OutputStream",
          "java.io.Writer",
          "okio.Sink",
          "com.sun.net.httpserver.HttpExchange",
          "javax.servlet.ServletResponse",
          "jakarta.servlet.ServletResponse");

  private static final List<String> REQUEST_TYPES =
      Arrays.asList("javax.servlet.ServletRequest", "jakarta.servlet.ServletRequest");

  /** Containers that can be read without running the application's code, as a lazy one would. */
  private static final String PLAIN_CONTAINERS =
      "java\\.util\\.((Array|Linked)List|(Linked)?Hash(Map|Set)|Arrays\\$ArrayList"
          + "|ImmutableCollections\\$.*|Collections\\$Singleton.*)";

  private static final int MAX_DEPTH = 3;
  private static final int NO_POSITION = -1;

  private enum Kind {
    REUSABLE,
    ONE_SHOT,
    SERVLET_REQUEST,
    CONTAINER
  }

  private static final ClassValue<Kind> KINDS =
      new ClassValue<Kind>() {
        @Override
        protected Kind computeValue(Class<?> type) {
          return classify(type);
        }
      };

  private final @Nullable Object[] arguments;

  /** By argument. Null if none has a position. */
  private int @Nullable [] positionsAtStart;

  /** Call it before the first attempt. */
  public OneShotArguments(@Nullable Object[] arguments) {
    this.arguments = arguments;
    for (int index = 0; index < arguments.length; index++) {
      int position = getPosition(arguments[index]);
      if (position != NO_POSITION) {
        if (positionsAtStart == null) {
          positionsAtStart = new int[arguments.length];
        }
        positionsAtStart[index] = position;
      }
    }
  }

  private static int getPosition(@Nullable Object argument) {
    if (argument instanceof Buffer) {
      return ((Buffer) argument).position();
    }
    return argument != null && argument.getClass() == ByteArrayInputStream.class
        ? ((ByteArrayInputStream) argument).available()
        : NO_POSITION;
  }

  public boolean mayBeConsumed() {
    for (int index = 0; index < arguments.length; index++) {
      int position = getPosition(arguments[index]);
      if (position == NO_POSITION || positionsAtStart == null) {
        if (isOneShot(arguments[index], 0)) {
          return true;
        }
      } else if (position != positionsAtStart[index]) {
        return true;
      }
    }
    return false;
  }

  private static boolean isOneShot(@Nullable Object value, int depth) {
    if (value == null) {
      return false;
    }
    switch (KINDS.get(value.getClass())) {
      case ONE_SHOT:
        return true;
      case SERVLET_REQUEST:
        InboundRequest inboundRequest = ThreadContext.current().inboundRequest;
        return inboundRequest == null || !inboundRequest.isRead();
      case CONTAINER:
        return depth < MAX_DEPTH
            && Arrays.stream(getElements(value)).anyMatch(item -> isOneShot(item, depth + 1));
      default:
        return false;
    }
  }

  private static @Nullable Object[] getElements(Object container) {
    if (container instanceof Optional) {
      return new @Nullable Object[] {((Optional<?>) container).orElse(null)};
    }
    if (container instanceof Map) {
      return ((Map<?, ?>) container).values().toArray();
    }
    return container instanceof Collection
        ? ((Collection<?>) container).toArray()
        : (Object[]) container;
  }

  private static Kind classify(Class<?> type) {
    if (isSubtypeOfAny(type, INPUT_TYPES)
        || isSubtypeOfAny(type, OUTPUT_TYPES)
        || Buffer.class.isAssignableFrom(type)) {
      return Kind.ONE_SHOT;
    }
    if (isSubtypeOfAny(type, REQUEST_TYPES)) {
      return Kind.SERVLET_REQUEST;
    }
    boolean isCollection =
        Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
    if (Object[].class.isAssignableFrom(type)
        || type == Optional.class
        || (isCollection && type.getName().matches(PLAIN_CONTAINERS))) {
      return Kind.CONTAINER;
    }
    return hasInputField(type, 0, new HashSet<>()) ? Kind.ONE_SHOT : Kind.REUSABLE;
  }

  private static boolean hasInputField(Class<?> type, int depth, Set<Type> visited) {
    try {
      for (Class<?> owner = type;
          owner != null && !owner.getName().startsWith("java.");
          owner = owner.getSuperclass()) {
        for (Field field : owner.getDeclaredFields()) {
          if (!Modifier.isStatic(field.getModifiers())
              && mayHoldInput(field.getGenericType(), depth + 1, visited)) {
            return true;
          }
        }
      }
      return false;
    } catch (LinkageError | TypeNotPresentException e) {
      // A field's type is missing, so assume that the field holds an input.
      return true;
    }
  }

  private static boolean mayHoldInput(Type type, int depth, Set<Type> visited) {
    if (type instanceof ParameterizedType) {
      ParameterizedType parameterizedType = (ParameterizedType) type;
      return mayHoldInput(parameterizedType.getRawType(), depth, visited)
          || Arrays.stream(parameterizedType.getActualTypeArguments())
              .anyMatch(argument -> mayHoldInput(argument, depth, visited));
    }
    if (!(type instanceof Class)) {
      return false;
    }
    Class<?> rawClass = (Class<?>) type;
    if (rawClass.isArray()) {
      return mayHoldInput(rawClass.getComponentType(), depth, visited);
    }
    return isSubtypeOfAny(rawClass, INPUT_TYPES)
        || (depth < MAX_DEPTH && visited.add(rawClass) && hasInputField(rawClass, depth, visited));
  }

  private static boolean isSubtypeOfAny(@Nullable Class<?> type, List<String> typeNames) {
    return type != null
        && (typeNames.contains(type.getName())
            || isSubtypeOfAny(type.getSuperclass(), typeNames)
            || Arrays.stream(type.getInterfaces())
                .anyMatch(implemented -> isSubtypeOfAny(implemented, typeNames)));
  }
}
