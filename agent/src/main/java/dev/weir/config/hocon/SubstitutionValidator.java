package dev.weir.config.hocon;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds the target of each substitution, and rejects those that are unset, circular or too large.
 */
public final class SubstitutionValidator {
  /** Added to each value's text length, so that empty values count towards the size limit too. */
  private static final int VALUE_OVERHEAD_BYTES = 32;

  private final SyntaxNode root;
  private final Map<String, String> environment;
  private final ValidationErrors errors;
  private final Map<String, String> variables = new HashMap<>();
  private long expandedBytes;

  private SubstitutionValidator(
      SyntaxNode root, Map<String, String> environment, ValidationErrors errors) {
    this.root = root;
    this.environment = environment;
    this.errors = errors;
  }

  /** Returns the environment variables that the file uses. An empty one counts as unset. */
  public static Map<String, String> validate(
      SyntaxNode root, Map<String, String> environment, DocumentLoader loader)
      throws InvalidRulesException {
    SubstitutionValidator validator = new SubstitutionValidator(root, environment, loader.errors);
    for (SyntaxNode setting : loader.substitutedNodes) {
      for (SubstitutionReference reference : listReferences(setting)) {
        validator.linkReference(reference, setting);
      }
    }
    for (SyntaxNode setting : loader.substitutedNodes) {
      for (SubstitutionReference reference : listReferences(setting)) {
        validator.checkExpansion(reference, setting, 1);
      }
    }
    validator.rejectUnresolvable(loader.substitutedNodes, loader.isRemote);
    return validator.variables;
  }

  private static List<SubstitutionReference> listReferences(SyntaxNode setting) {
    List<SubstitutionReference> references = new ArrayList<>(1);
    for (Assignment assignment : setting.assignments) {
      references.addAll(assignment.references);
    }
    return references;
  }

  private void linkReference(SubstitutionReference reference, SyntaxNode setting)
      throws InvalidRulesException {
    SyntaxNode list = setting.parent;
    if (list != null && list.items.size() > ParserLimits.MAX_SUBSTITUTED_LIST_SIZE) {
      throw errors.addFatal(
          setting.location,
          setting.getPath(),
          "a list of more than "
              + ParserLimits.MAX_SUBSTITUTED_LIST_SIZE
              + " items cannot hold a substitution; use a literal value");
    }
    if (!setting.equals(reference.findTarget(reference.base))) {
      linkTarget(reference, reference.base, setting);
      if (reference.target == null && !root.equals(reference.base)) {
        linkTarget(reference, root, setting);
      }
    }
    String value = reference.path.size() == 1 ? environment.get(reference.getName()) : null;
    if (reference.target == null && value != null && !value.isEmpty()) {
      reference.environmentValue = value;
      variables.put(reference.getName(), value);
    }
  }

  private void linkTarget(SubstitutionReference reference, SyntaxNode from, SyntaxNode setting)
      throws InvalidRulesException {
    SyntaxNode block = from;
    for (String name : reference.path) {
      for (SubstitutionReference ancestorReference : listReferences(block)) {
        addExpandedSize(0, setting);
        if (!block.equals(setting)) {
          reference.ancestorReferences.add(ancestorReference);
        }
      }
      block = block.children.get(name);
      if (block == null) {
        return;
      }
      block.isReferenced = true;
    }
    reference.target = block;
  }

  /**
   * Traverses everything that {@code reference} copies. The size limit also bounds the traversal.
   */
  private void checkExpansion(SubstitutionReference reference, SyntaxNode origin, int depth)
      throws InvalidRulesException {
    if (depth > ParserLimits.MAX_SUBSTITUTION_DEPTH) {
      throw errors.addFatal(
          origin.location,
          origin.getPath(),
          "substitution "
              + reference
              + " is circular or exceeds the maximum depth of "
              + ParserLimits.MAX_SUBSTITUTION_DEPTH
              + "; replace it with a literal value");
    }
    addExpandedSize(
        reference.environmentValue == null ? 0 : reference.environmentValue.length(), origin);
    for (SubstitutionReference ancestorReference : reference.ancestorReferences) {
      checkExpansion(ancestorReference, origin, depth + 1);
    }
    if (reference.target != null) {
      checkExpansion(reference.target, origin, depth);
    }
  }

  private void checkExpansion(SyntaxNode copied, SyntaxNode origin, int depth)
      throws InvalidRulesException {
    for (Assignment assignment : copied.assignments) {
      addExpandedSize(assignment.textLength, origin);
      for (SubstitutionReference reference : assignment.references) {
        checkExpansion(reference, origin, depth + 1);
      }
    }
    for (SyntaxNode child : copied.children.values()) {
      checkExpansion(child, origin, depth);
    }
    for (SyntaxNode item : copied.items) {
      checkExpansion(item, origin, depth);
    }
  }

  private void addExpandedSize(int textLength, SyntaxNode origin) throws InvalidRulesException {
    expandedBytes += VALUE_OVERHEAD_BYTES + textLength;
    if (expandedBytes > ParserLimits.MAX_EXPANDED_MEGABYTES << 20) {
      throw errors.addFatal(
          origin.location,
          origin.getPath(),
          "substitutions copy more than " + ParserLimits.MAX_EXPANDED_MEGABYTES + " MB; copy less");
    }
  }

  private void rejectUnresolvable(Set<SyntaxNode> substitutedNodes, boolean isRemote)
      throws InvalidRulesException {
    int previousErrorCount = errors.getCount();
    for (SyntaxNode setting : substitutedNodes) {
      if (setting.concatenatesMixedTypes()) {
        errors.add(
            setting.location,
            setting.getPath(),
            "concatenates values of different types; join only text to text, a list to a list or a block to a block");
      }
      for (SubstitutionReference reference : listReferences(setting)) {
        if (isRemote && reference.isUnset()) {
          errors.add(
              setting.location,
              setting.getPath(),
              reference
                  + " is not defined here, and remote rules cannot read the environment; use a literal value");
        } else if (!reference.optional && reference.isUnset()) {
          errors.add(
              setting.location,
              setting.getPath(),
              reference + " is unset or empty; set that variable, or define it in the file");
        }
      }
    }
    if (errors.getCount() > previousErrorCount) {
      throw errors.toException();
    }
  }
}
