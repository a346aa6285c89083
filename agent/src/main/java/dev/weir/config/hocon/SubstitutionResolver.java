package dev.weir.config.hocon;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigResolveOptions;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Resolves substitutions with the HOCON library, using only the file and the given variables. */
public final class SubstitutionResolver {
  /** The library's time is quadratic in the size of the tree that it resolves. */
  private static final int RULES_PER_BATCH = 100;

  private SubstitutionResolver() {}

  public static ConfigObject resolve(
      ConfigObject tree, SyntaxNode root, Map<String, String> variables, DocumentLoader loader)
      throws InvalidRulesException {
    try {
      ConfigObject treeWithVariables = tree.withFallback(ConfigValueFactory.fromMap(variables));
      ConfigObject resolved = null;
      for (SyntaxNode setting : root.children.values()) {
        if (setting.isRulesBlock()
            && canResolveInBatches(setting, treeWithVariables.get(setting.name))) {
          resolved = resolveInBatches(treeWithVariables, setting);
        }
      }
      Map<String, ConfigValue> settings =
          new HashMap<>(resolved == null ? resolve(treeWithVariables) : resolved);
      for (String variable : variables.keySet()) {
        if (!root.children.containsKey(variable)) {
          settings.remove(variable);
        }
      }
      return ConfigValueFactory.fromMap(settings);
    } catch (ConfigException e) {
      throw createResolutionError(root, loader, e instanceof ConfigException.BugOrBroken);
    }
  }

  /**
   * Reports the likely cause. The library's exception is not used, because its message may quote a
   * secret and its line number is relative to a chunk.
   */
  private static InvalidRulesException createResolutionError(
      SyntaxNode root, DocumentLoader loader, boolean isLibraryBug) {
    SyntaxNode likelyCause = root;
    for (SyntaxNode setting : loader.substitutedNodes) {
      for (Assignment assignment : setting.assignments) {
        if (isLibraryBug
            && assignment.hasBlock
            && !assignment.references.isEmpty()
            && containsOverride(setting)) {
          return loader.errors.addFatal(
              assignment.location,
              setting.getPath(),
              "a block joined to a substitution cannot hold an override or +=; write it in two"
                  + " steps, name = ${base} and then name { ... }");
        }
        for (SubstitutionReference reference : assignment.references) {
          if (root.equals(likelyCause) && !reference.ancestorReferences.isEmpty()) {
            likelyCause = setting;
          }
        }
      }
    }
    return loader.errors.addFatal(
        likelyCause.location,
        likelyCause.getPath(),
        "a substitution cannot be resolved; check that what it names is set, or use a literal value");
  }

  private static boolean containsOverride(SyntaxNode block) {
    for (SyntaxNode child : block.children.values()) {
      if (child.assignments.size() > 1 || containsOverride(child)) {
        return true;
      }
    }
    return false;
  }

  private static ConfigObject resolve(ConfigObject tree) {
    return tree.toConfig().resolve(ConfigResolveOptions.noSystem()).root();
  }

  private static boolean canResolveInBatches(SyntaxNode rules, @Nullable ConfigValue value) {
    for (Assignment assignment : rules.assignments) {
      if (!assignment.references.isEmpty()) {
        return false;
      }
    }
    return rules.children.size() > RULES_PER_BATCH && value instanceof ConfigObject;
  }

  /**
   * Resolves the rules that substitutions refer to, then the other rules in batches together with
   * them.
   */
  private static ConfigObject resolveInBatches(ConfigObject tree, SyntaxNode rules) {
    Map<String, ConfigValue> allRules = new HashMap<>(getRulesObject(tree, rules));
    Map<String, ConfigValue> batch = new HashMap<>();
    List<String> unreferencedNames = new ArrayList<>();
    for (Map.Entry<String, ConfigValue> rule : allRules.entrySet()) {
      SyntaxNode node = rules.children.get(rule.getKey());
      if (node != null && node.isReferenced) {
        batch.put(rule.getKey(), rule.getValue());
      } else {
        unreferencedNames.add(rule.getKey());
      }
    }
    ConfigObject baseTree = resolve(tree.withValue(rules.name, ConfigValueFactory.fromMap(batch)));
    Map<String, ConfigValue> resolved = new HashMap<>(getRulesObject(baseTree, rules));
    int batchSize = Math.max(RULES_PER_BATCH, batch.size());
    for (int start = 0; start < unreferencedNames.size(); start += batchSize) {
      batch = new HashMap<>(getRulesObject(baseTree, rules));
      for (String name :
          unreferencedNames.subList(start, Math.min(start + batchSize, unreferencedNames.size()))) {
        batch.put(name, allRules.get(name));
      }
      ConfigObject batchTree = baseTree.withValue(rules.name, ConfigValueFactory.fromMap(batch));
      resolved.putAll(getRulesObject(resolve(batchTree), rules));
    }
    return baseTree.withValue(rules.name, ConfigValueFactory.fromMap(resolved));
  }

  private static ConfigObject getRulesObject(ConfigObject tree, SyntaxNode rules) {
    return (ConfigObject) Objects.requireNonNull(tree.get(rules.name));
  }
}
