package dev.weir.config.hocon;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Detects keys that one file sets twice, which HOCON would silently merge or replace. */
public final class DuplicateKeyDetector {
  private DuplicateKeyDetector() {}

  /** Returns the setting at {@code path} under {@code block}, creating it if necessary. */
  static SyntaxNode getOrCreateSetting(
      SyntaxNode block,
      List<String> path,
      HoconDocument document,
      SourceLocation location,
      DocumentLoader loader)
      throws InvalidRulesException {
    SyntaxNode setting = block;
    for (int i = 0; i < path.size(); i++) {
      SyntaxNode parent = setting;
      setting = parent.getOrCreateChild(path.get(i), location);
      if (parent.isRulesBlock() && parent.children.size() > ParserLimits.MAX_RULES) {
        throw loader.createLimitError(
            location, ParserLimits.MAX_RULES + " rules; give one rule a list of patterns");
      }
      if (!parent.isRulesBlock() && parent.children.size() > ParserLimits.MAX_SETTINGS_PER_BLOCK) {
        throw loader.createLimitError(
            location, ParserLimits.MAX_SETTINGS_PER_BLOCK + " settings in one block; remove some");
      }
      if (i < path.size() - 1) {
        Assignment earlier = findEarlierAssignment(setting, document);
        if (earlier != null && earlier.hasTextOrList()) {
          reportDuplicate(setting, location, earlier.location, loader);
        }
        setting.dottedKeyDocument = document;
      }
    }
    return setting;
  }

  static void recordAssignment(SyntaxNode setting, Assignment assignment, DocumentLoader loader)
      throws InvalidRulesException {
    // Several rules blocks are allowed, provided that no rule is in two of them.
    boolean isRulesBlock =
        setting.isRulesBlock() && assignment.hasBlock && assignment.references.isEmpty();
    if (isRulesBlock && !setting.assignments.isEmpty()) {
      return;
    }
    Assignment earlier = findEarlierAssignment(setting, assignment.document);
    boolean extendsSubstitution =
        earlier != null && earlier.hasOnlySubstitutions() && assignment.hasBlock;
    if (earlier != null && !extendsSubstitution && !assignment.isOverride()) {
      // Duplicates inside a duplicated block have the same cause, so only the block is reported.
      loader.errors.discardAfter(assignment.location);
      reportDuplicate(setting, assignment.location, earlier.location, loader);
    } else if (assignment.hasTextOrList()
        && assignment.document.equals(setting.dottedKeyDocument)) {
      reportDuplicate(setting, assignment.location, setting.location, loader);
    }
    if (setting.assignments.size() == ParserLimits.MAX_ASSIGNMENTS_PER_SETTING) {
      throw loader.errors.addFatal(
          assignment.location,
          setting.getPath(),
          "is set or added to more than "
              + ParserLimits.MAX_ASSIGNMENTS_PER_SETTING
              + " times; write it once, in full");
    }
    setting.assignments.add(assignment);
    if (!assignment.hasBlock && !assignment.isOverride()) {
      setting.location = assignment.location;
    }
  }

  public static String formatMessage(SourceLocation firstLocation) {
    return "is written twice, first on line " + firstLocation.line + "; keep one, or rename one";
  }

  /**
   * Returns the first assignment to {@code setting} in {@code document}, preferring one that is not
   * only substitutions.
   */
  private static @Nullable Assignment findEarlierAssignment(
      SyntaxNode setting, HoconDocument document) {
    Assignment earlier = null;
    for (Assignment assignment : setting.assignments) {
      if (assignment.document.equals(document)
          && (earlier == null || earlier.hasOnlySubstitutions())) {
        earlier = assignment;
      }
    }
    return earlier;
  }

  private static void reportDuplicate(
      SyntaxNode setting,
      SourceLocation location,
      SourceLocation firstLocation,
      DocumentLoader loader) {
    loader.errors.add(location, setting.getPath(), formatMessage(firstLocation));
  }
}
