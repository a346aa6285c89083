package dev.weir.config.reader;

import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueType;
import dev.weir.config.hocon.ParserLimits;
import dev.weir.config.hocon.SourceLocation;
import dev.weir.config.hocon.SubstitutionReference;
import dev.weir.config.hocon.SyntaxNode;
import dev.weir.config.hocon.ValidationErrors;
import dev.weir.rule.text.TextFormat;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A value in the rules file, with its source location. An invalid value is reported as a validation
 * error and replaced by a default, so that reading continues and finds the remaining errors.
 */
public final class ConfigNode implements Comparable<ConfigNode> {
  final String name;
  final SourceLocation location;

  private final @Nullable ConfigNode parent;

  /** Null if unset variables leave no value. */
  private final @Nullable ConfigValue value;

  /** The syntax nodes that the value may originate from. */
  private final List<SyntaxNode> sources;

  private final ValidationErrors errors;

  public ConfigNode(ConfigObject tree, SyntaxNode root, ValidationErrors errors) {
    this.name = "";
    this.location = root.location;
    this.parent = null;
    this.value = tree;
    this.sources = Collections.singletonList(root);
    this.errors = errors;
  }

  private ConfigNode(
      ConfigNode parent, String name, @Nullable ConfigValue value, List<SyntaxNode> sources) {
    this.name = name;
    this.location = sources.isEmpty() ? parent.location : sources.get(0).location;
    this.parent = parent;
    this.value = value;
    this.sources = sources;
    this.errors = parent.errors;
  }

  public boolean isBlock() {
    return value instanceof ConfigObject;
  }

  boolean isList() {
    return value instanceof ConfigList;
  }

  /** Whether there is no value: it is {@code null}, or an optional variable that is unset. */
  boolean isAbsent() {
    return value == null || value.valueType() == ConfigValueType.NULL;
  }

  /** Returns whether the value is an explicit {@code null}, as opposed to an unset variable. */
  boolean isNull() {
    return value != null && isAbsent();
  }

  boolean isReferenced() {
    return !sources.isEmpty() && sources.get(0).isReferenced;
  }

  /** A block's settings in file order, absent ones included. Empty for any other value. */
  public List<ConfigNode> getEntries() {
    if (!(value instanceof ConfigObject)) {
      return Collections.emptyList();
    }
    ConfigObject block = (ConfigObject) value;
    Map<String, List<SyntaxNode>> sourcesByKey = new TreeMap<>();
    for (String key : block.keySet()) {
      sourcesByKey.put(key, new ArrayList<>(1));
    }
    for (SyntaxNode source : sources) {
      for (SyntaxNode child : source.children.values()) {
        if (!sourcesByKey.containsKey(child.name) && child.resolvesToNothing()) {
          sourcesByKey.put(child.name, new ArrayList<>(1));
        }
        List<SyntaxNode> childSources = sourcesByKey.get(child.name);
        if (childSources != null) {
          child.collectSources(childSources);
        }
      }
    }
    List<ConfigNode> entries = new ArrayList<>(sourcesByKey.size());
    for (Map.Entry<String, List<SyntaxNode>> entry : sourcesByKey.entrySet()) {
      entries.add(
          new ConfigNode(this, entry.getKey(), block.get(entry.getKey()), entry.getValue()));
    }
    Collections.sort(entries);
    return Collections.unmodifiableList(entries);
  }

  /** A list's items, or this value alone. */
  List<ConfigNode> getItems() {
    if (!(value instanceof ConfigList)) {
      return Collections.singletonList(this);
    }
    ConfigList list = (ConfigList) value;
    List<SyntaxNode> sourceItems = getSourceItems();
    List<ConfigNode> items = new ArrayList<>(list.size());
    for (int i = 0; i < list.size(); i++) {
      List<SyntaxNode> itemSources = new ArrayList<>(1);
      if (sourceItems.size() == list.size()) {
        sourceItems.get(i).collectSources(itemSources);
      }
      items.add(new ConfigNode(this, "", list.get(i), itemSources));
    }
    return Collections.unmodifiableList(items);
  }

  /** Like {@link #getItems}, but reports an empty list, which would widen or disable a rule. */
  public List<ConfigNode> getNonEmptyItems() {
    List<ConfigNode> items = getItems();
    if (items.isEmpty()) {
      reportError("the list is empty; add an item, or set the variable that it names");
    }
    return items;
  }

  private List<SyntaxNode> getSourceItems() {
    List<SyntaxNode> sourceItems = new ArrayList<>();
    for (SyntaxNode source : sources) {
      for (SyntaxNode item : source.items) {
        if (!item.resolvesToNothing()) {
          sourceItems.add(item);
        }
      }
    }
    return sourceItems;
  }

  /**
   * Returns a scalar's original text, so that {@code 007} keeps its zeros. Returns null after
   * reporting a validation error.
   */
  public @Nullable String getText() {
    return getText(ParserLimits.MAX_VALUE_LENGTH);
  }

  public @Nullable String getText(int maxLength) {
    if (value == null || isAbsent() || isBlock() || isList()) {
      String kind = isBlock() ? "a block" : isList() ? "a list" : "null";
      reportError("is " + kind + "; write a single value here");
      return null;
    }
    String text =
        value.valueType() == ConfigValueType.STRING
            ? (String) value.unwrapped()
            : value.atKey("value").getString("value");
    if (text.length() > maxLength) {
      reportError("is longer than " + maxLength + " characters; shorten it");
      return null;
    }
    return text;
  }

  /**
   * Returns whether the value equals {@code keyword}, ignoring case, whitespace, hyphens and
   * underscores.
   */
  public boolean equalsKeyword(String keyword) {
    return value != null
        && !isAbsent()
        && !isBlock()
        && !isList()
        && KeySuggester.normalize(String.valueOf(value.unwrapped()))
            .equals(KeySuggester.normalize(keyword));
  }

  public boolean isOn() {
    return equalsKeyword("on") || equalsKeyword("true") || equalsKeyword("yes");
  }

  public boolean isOff() {
    return equalsKeyword("off")
        || equalsKeyword("false")
        || equalsKeyword("no")
        || equalsKeyword("none");
  }

  <E extends Enum<E>> E getEnum(E[] choices, E defaultValue) {
    List<String> keywords = new ArrayList<>();
    for (E choice : choices) {
      if (equalsKeyword(choice.name())) {
        return choice;
      }
      keywords.add(TextFormat.formatEnum(choice));
    }
    reportInvalidValue(
        "one of the choices; " + KeySuggester.formatHint(getDisplayValue(), keywords));
    return defaultValue;
  }

  /**
   * Reports an invalid value and quotes it, so it must not be a secret. {@code expectationAndHint}
   * has the form {@code expectation; hint}.
   */
  public void reportInvalidValue(String expectationAndHint) {
    String text = getText();
    if (text != null) {
      reportError(ValidationErrors.quote(text) + " is not " + expectationAndHint);
    }
  }

  /**
   * Reports an error and returns false if an unset variable removed this value or a part of its
   * text.
   */
  boolean checkFullyResolved() {
    List<SyntaxNode> parts = new ArrayList<>(sources);
    for (SyntaxNode item : getSourceItems()) {
      item.collectSources(parts);
    }
    for (SyntaxNode part : parts) {
      SubstitutionReference unsetReference =
          value == null && !part.assignments.isEmpty()
              ? part.assignments.get(0).findUnsetReference()
              : part.findUnsetReference();
      if (unsetReference != null) {
        reportError(
            unsetReference
                + " is unset or empty, which would change what the rule covers; set it, or give a default first");
        return false;
      }
    }
    return true;
  }

  public void reportError(String message) {
    errors.add(location, getPath(), message);
  }

  /** Reports the message of {@code exception}, which includes a hint. */
  public void reportError(IllegalArgumentException exception) {
    reportError(String.valueOf(exception.getMessage()));
  }

  int getErrorCount() {
    return errors.getCount();
  }

  private String getDisplayValue() {
    return value == null || isBlock() || isList() ? "" : String.valueOf(value.unwrapped());
  }

  private String getPath() {
    return parent == null ? "" : SyntaxNode.joinPath(parent.getPath(), name);
  }

  @Override
  public int compareTo(ConfigNode other) {
    return Integer.compare(location.sequenceNumber, other.location.sequenceNumber);
  }
}
