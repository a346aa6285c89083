package dev.weir.config.remote;

import dev.weir.config.RemoteRulesContent;
import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.event.HealthStatus;
import dev.weir.rule.RuleSet;
import dev.weir.rule.settings.RemoteSpec;
import dev.weir.time.DaemonThreadFactory;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Merges the file's settings with the rules from its {@code remote}. It sits between the file
 * watcher and the consumer that applies rules, and serializes their changes.
 */
public final class RemoteRulesCoordinator implements RemoteRuleSource.Listener {
  private final BiConsumer<HealthStatus.Source, RuleSet> rulesConsumer;
  private RuleSet fileRules = RuleSet.EMPTY;
  private @Nullable RemoteRuleSource remoteSource;

  /**
   * The remote content in force. It is kept after a change of source until the new source returns
   * valid content.
   */
  private @Nullable RemoteRulesContent activeContent;

  /** The source's latest content, if it was rejected. A change to the file may make it valid. */
  private @Nullable RemoteRulesContent rejectedContent;

  /** {@code rulesConsumer} receives the source that changed and the merged rules. */
  public RemoteRulesCoordinator(BiConsumer<HealthStatus.Source, RuleSet> rulesConsumer) {
    this.rulesConsumer = rulesConsumer;
  }

  /**
   * Starts fetching for {@code activeFileRules}, which are already in force, and returns
   * immediately.
   */
  public synchronized void startFetching(RuleSet activeFileRules) {
    fileRules = activeFileRules;
    RemoteSpec spec = activeFileRules.remote;
    if (isFetching(spec)) {
      return;
    }
    if (remoteSource != null) {
      remoteSource.stop();
      remoteSource = null;
    }
    rejectedContent = null;
    HealthStatus.clearRejection(HealthStatus.Source.REMOTE);
    if (spec == null) {
      activeContent = null;
      return;
    }
    String key = spec.location.key;
    remoteSource =
        key == null ? new HttpRuleSource(spec, this) : new EtcdRuleSource(spec, key, this);
    new DaemonThreadFactory("remote").newThread(remoteSource).start();
  }

  private boolean isFetching(@Nullable RemoteSpec spec) {
    return remoteSource != null && remoteSource.spec.hasSameFetchSettings(spec);
  }

  /**
   * Applies {@code newFileRules}. If they remove {@code allow-insecure} and the remote rules in
   * force need it, the remote rules are discarded: rejecting the file would let an untrusted source
   * keep its privileges.
   *
   * @throws InvalidRulesException if the remote rules in force are invalid under {@code
   *     newFileRules} for any other reason
   */
  public synchronized void onFileChanged(RuleSet newFileRules) throws InvalidRulesException {
    RuleSet rules;
    try {
      rules = mergeRules(newFileRules);
    } catch (InvalidRulesException validationError) {
      if (activeContent == null
          || !activeContent.isTrustedBy(fileRules)
          || activeContent.isTrustedBy(newFileRules)) {
        throw validationError;
      }
      discardActiveContent(newFileRules, validationError);
      return;
    }
    rulesConsumer.accept(HealthStatus.Source.FILE, rules);
    startFetching(newFileRules);
  }

  private void discardActiveContent(RuleSet newFileRules, InvalidRulesException validationError) {
    if (rejectedContent == null) {
      rejectedContent = activeContent;
    }
    activeContent = null;
    rulesConsumer.accept(HealthStatus.Source.FILE, newFileRules);
    startFetching(newFileRules);
    HealthStatus.recordReloadRejected(
        HealthStatus.Source.REMOTE,
        "remote rules fetched without TLS rejected; the file's rules are in force:",
        String.valueOf(validationError.getMessage()));
  }

  private RuleSet mergeRules(RuleSet newFileRules) throws InvalidRulesException {
    if (rejectedContent != null && isFetching(newFileRules.remote)) {
      try {
        RuleSet mergedRules = rejectedContent.applyTo(newFileRules);
        activeContent = rejectedContent;
        rejectedContent = null;
        HealthStatus.clearRejection(HealthStatus.Source.REMOTE);
        return mergedRules;
      } catch (InvalidRulesException e) {
        // Still invalid. Its validation errors were reported when it was fetched.
      }
    }
    return activeContent == null || newFileRules.remote == null
        ? newFileRules
        : activeContent.applyTo(newFileRules);
  }

  @Override
  public synchronized void onFetched(RemoteRuleSource source, RemoteRulesContent content) {
    if (source != remoteSource
        || content.isSameAs(rejectedContent == null ? activeContent : rejectedContent)) {
      return;
    }

    rejectedContent = content;
    try {
      RuleSet rules = content.applyTo(fileRules);
      activeContent = content;
      rejectedContent = null;
      rulesConsumer.accept(HealthStatus.Source.REMOTE, rules);
    } catch (InvalidRulesException validationError) {
      HealthStatus.recordReloadRejected(
          HealthStatus.Source.REMOTE,
          "reload from " + source.spec.location + " rejected; the rules in force stay:",
          validationError.getMessage());
    }
  }
}
