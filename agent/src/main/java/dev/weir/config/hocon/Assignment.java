package dev.weir.config.hocon;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One value assigned to a setting: a concatenation of texts, blocks, lists and substitutions. */
public final class Assignment {
  static final int TEXT = 1;
  static final int LIST = 2;
  static final int BLOCK = 4;

  final HoconDocument document;
  final SourceLocation location;
  List<SubstitutionReference> references = Collections.emptyList();
  int partCount;
  int textLength;
  boolean hasText;
  boolean hasBlock;
  boolean hasList;

  /** Whether it extends the setting's previous value, with {@code +=} or a self-reference. */
  boolean extendsPreviousValue;

  Assignment(HoconDocument document, SourceLocation location) {
    this.document = document;
    this.location = location;
  }

  void addReference(SubstitutionReference reference) {
    if (references.isEmpty()) {
      references = new ArrayList<>(1);
    }
    references.add(reference);
  }

  /** Returns whether it intentionally follows an earlier assignment, as {@code x = ${?X}} does. */
  boolean isOverride() {
    return extendsPreviousValue
        || (partCount == 1 && references.size() == 1 && references.get(0).optional);
  }

  /** HOCON does not merge such a value with a block. It discards the earlier of the two. */
  boolean hasTextOrList() {
    return hasText || hasList;
  }

  boolean hasOnlySubstitutions() {
    return !hasText && !hasBlock && !hasList;
  }

  /**
   * Returns the value types that it is known to concatenate, as a mask of {@link #TEXT}, {@link
   * #LIST} and {@link #BLOCK}.
   */
  int getTypeMask() {
    int typeMask = (hasText ? TEXT : 0) | (hasList ? LIST : 0) | (hasBlock ? BLOCK : 0);
    for (SubstitutionReference reference : references) {
      if (reference.target != null) {
        typeMask |= reference.target.getTypeMask();
      } else if (reference.environmentValue != null) {
        typeMask |= TEXT;
      }
    }
    return typeMask;
  }

  boolean resolvesToNothing() {
    for (SubstitutionReference reference : references) {
      if (!reference.isUnset()) {
        return false;
      }
    }
    return hasOnlySubstitutions();
  }

  public @Nullable SubstitutionReference findUnsetReference() {
    for (SubstitutionReference reference : references) {
      if (!hasBlock && !hasList && reference.isUnset()) {
        return reference;
      }
    }
    return null;
  }
}
