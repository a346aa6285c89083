package dev.weir.config;

import dev.weir.config.hocon.DocumentLoader;
import dev.weir.config.hocon.FileSnapshot;
import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.config.hocon.ParserLimits;
import dev.weir.config.hocon.ValidationErrors;
import dev.weir.config.reader.RuleSetReader;
import dev.weir.guard.registry.GuardTypes;
import dev.weir.rule.RuleSet;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/**
 * The result of one fetch from a remote source: the rules text, or the reason why there is none.
 */
public final class RemoteRulesContent {
  /** A fetch need read no further than one byte past this. */
  public static final int MAX_BYTES = ParserLimits.MAX_BYTES;

  /** Replaces the file name in validation errors. */
  private static final Path SOURCE_NAME = Paths.get("remote");

  private static final int SNIFFED_BYTES = 100;

  private final FileSnapshot.Content content;

  /** Whether every request of the fetch used TLS. */
  private final boolean isFetchedWithTls;

  private RemoteRulesContent(FileSnapshot.Content content) {
    this(content, false);
  }

  private RemoteRulesContent(FileSnapshot.Content content, boolean isFetchedWithTls) {
    this.content = content;
    this.isFetchedWithTls = isFetchedWithTls;
  }

  public static RemoteRulesContent of(byte[] bytes) {
    if (bytes.length > MAX_BYTES) {
      return ofTooLarge();
    }
    int sniffedLength = Math.min(bytes.length, SNIFFED_BYTES);
    if (new String(bytes, 0, sniffedLength, StandardCharsets.UTF_8).trim().startsWith("<")) {
      return ofError("is a web page; check that the URL gives the rules alone, with no sign-in");
    }
    return new RemoteRulesContent(new FileSnapshot.Content(bytes, null));
  }

  public static RemoteRulesContent ofTooLarge() {
    return ofError(FileSnapshot.TOO_LARGE_MESSAGE);
  }

  /** {@code reason} completes a sentence that starts with "the source", and ends with a hint. */
  public static RemoteRulesContent ofError(String reason) {
    return new RemoteRulesContent(new FileSnapshot.Content(new byte[0], reason));
  }

  /** Returns this content, marked as fetched with TLS. New content is unmarked. */
  public RemoteRulesContent withTls() {
    return new RemoteRulesContent(content, true);
  }

  public boolean isSameAs(@Nullable RemoteRulesContent other) {
    return other != null
        && isFetchedWithTls == other.isFetchedWithTls
        && content.isSameAs(other.content);
  }

  /**
   * Returns whether this content may use a method's fallback and {@code fallback.url} under {@code
   * localRules}. That depends on how it was fetched, not on the URL that {@code localRules} now
   * has.
   */
  public boolean isTrustedBy(RuleSet localRules) {
    return isFetchedWithTls || (localRules.remote != null && localRules.remote.allowsInsecure);
  }

  /** Parses this content, and returns {@code localRules} with its rules replaced by the result. */
  public RuleSet applyTo(RuleSet localRules) throws InvalidRulesException {
    ValidationErrors errors = new ValidationErrors();
    DocumentLoader loader =
        new DocumentLoader(new FileSnapshot(SOURCE_NAME, content), errors, true);
    RuleSet rules =
        new RuleSetReader(TargetTypes.ALL, GuardTypes.getAll())
            .readRemote(
                RulesFile.parse(SOURCE_NAME, loader, Collections.emptyMap()),
                localRules,
                isTrustedBy(localRules));
    if (errors.getCount() > 0) {
      throw errors.toException();
    }
    return rules;
  }
}
