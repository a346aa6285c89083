package dev.weir.adapter.apache;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A view of the headers of a request or a response.
 *
 * @param <H> the library's header type
 */
public abstract class ApacheHeaders<H> {
  /** Returns a new array of all the headers. */
  public abstract H[] getAll();

  protected abstract void setAll(H[] headers);

  protected abstract String getName(H header);

  protected abstract @Nullable String getValue(H header);

  /** Sets the headers to {@code headers}, an earlier result of {@link #getAll}. */
  public final void restore(H[] headers) {
    if (!Arrays.equals(getAll(), headers)) {
      setAll(headers);
    }
  }

  public final List<String> getValues(String name) {
    List<String> values = new ArrayList<>();
    for (H header : getAll()) {
      if (getName(header).equalsIgnoreCase(name)) {
        values.add(Objects.toString(getValue(header), ""));
      }
    }
    return values;
  }

  public final @Nullable String getFirstValue(String name) {
    List<String> values = getValues(name);
    return values.isEmpty() ? null : values.get(0);
  }

  public final Map<String, List<String>> toMap() {
    Map<String, List<String>> headersByName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (H header : getAll()) {
      headersByName
          .computeIfAbsent(getName(header), name -> new ArrayList<>())
          .add(Objects.toString(getValue(header), ""));
    }
    return headersByName;
  }
}
