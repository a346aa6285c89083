package dev.weir.config;

import com.typesafe.config.ConfigObject;
import dev.weir.config.hocon.DocumentLoader;
import dev.weir.config.hocon.FileSnapshot;
import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.config.hocon.SourceLocation;
import dev.weir.config.hocon.SubstitutionResolver;
import dev.weir.config.hocon.SubstitutionValidator;
import dev.weir.config.hocon.SyntaxNode;
import dev.weir.config.hocon.ValidationErrors;
import dev.weir.config.reader.ConfigNode;
import dev.weir.config.reader.RuleSetReader;
import dev.weir.guard.registry.GuardTypes;
import dev.weir.rule.RuleSet;
import java.nio.file.Path;
import java.util.Map;

/** A rules file on disk, with the files that it includes. */
public final class RulesFile {
  private final Path path;
  private final Map<String, String> environment;
  private volatile FileSnapshot lastSnapshot = new FileSnapshot();

  public RulesFile(Path path) {
    this(path, System.getenv());
  }

  RulesFile(Path path, Map<String, String> environment) {
    this.path = path;
    this.environment = environment;
  }

  public Path getPath() {
    return path;
  }

  /** Reads the file from disk. A {@link RulesWatcher} reports changes relative to this read. */
  public RuleSet read() throws InvalidRulesException {
    FileSnapshot snapshot = new FileSnapshot();
    try {
      return read(snapshot);
    } finally {
      lastSnapshot = snapshot;
    }
  }

  /** Reads the file, and records in {@code snapshot} every file that it tries to open. */
  RuleSet read(FileSnapshot snapshot) throws InvalidRulesException {
    ValidationErrors errors = new ValidationErrors();
    RuleSet rules =
        new RuleSetReader(TargetTypes.ALL, GuardTypes.getAll())
            .read(parse(path, new DocumentLoader(snapshot, errors, false), environment));
    if (errors.getCount() > 0) {
      throw errors.toException();
    }
    return rules;
  }

  static ConfigNode parse(Path path, DocumentLoader loader, Map<String, String> environment)
      throws InvalidRulesException {
    SyntaxNode root = new SyntaxNode(null, "", new SourceLocation(path, 1, 0));
    ConfigObject tree = loader.loadMainFile(path, root).parse();
    if (loader.needsResolution) {
      tree =
          SubstitutionResolver.resolve(
              tree, root, SubstitutionValidator.validate(root, environment, loader), loader);
    }
    return new ConfigNode(tree, root, loader.errors);
  }

  FileSnapshot getLastSnapshot() {
    return lastSnapshot;
  }

  void setLastSnapshot(FileSnapshot snapshot) {
    lastSnapshot = snapshot;
  }
}
