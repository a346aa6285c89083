package dev.weir.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.config.hocon.InvalidRulesException;
import dev.weir.rule.EnforcementMode;
import dev.weir.rule.RuleSet;
import dev.weir.rule.format.RuleFormatter;
import dev.weir.rule.settings.RemoteSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RemoteReadingTest extends AbstractRulesFileTest {
  private static final String LOCAL_FILE = "remote = \"https://config.example/shop\"\n";
  private static final String PER_IP_RULES =
      "rules { r { inbound = \"/\", limit { rate = 1/s, per = ip } } }";

  private RuleSet applyRemoteRules(String file, String remote) throws InvalidRulesException {
    return RemoteRulesContent.of(remote.getBytes(UTF_8)).applyTo(directory.read(file));
  }

  @Test
  void parsesMembersKeyAndCredentialsFromEtcdUrl() throws InvalidRulesException {
    RemoteSpec spec =
        directory.read("remote.url = \"etcds://me:p%40ss@etcd_1,[::1]:4001/weir/my%20shop\"")
            .remote;

    assertThat(spec.location.urls).hasToString("[https://etcd_1:2379, https://[::1]:4001]");
    assertThat(spec.location.key).isEqualTo("/weir/my shop");
    assertThat(spec.credentials.user).isEqualTo("me");
    assertThat(spec.credentials.password).isEqualTo("p@ss");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          url = "https://me:hush@config.example/shop?token=hush"
          url = "https://config.example/shop;token=hush?a=b"
          url = "https://hush@config.example/shop"
          url = "etcd://config.example", key = shop, user = me, password = hush
          url = "https://config.example", headers.X-Plain = hush, field = data.content
          url = "https://config.example", key-store = rules.conf, key-store-password = hush
          """)
  void maskedOutputAndLocationOmitSecrets(String settings) throws InvalidRulesException {
    RuleSet rules = directory.read("remote { " + settings + " }");

    assertThat(RuleFormatter.format(rules)).contains("hush");
    assertThat(RuleFormatter.formatMasked(rules)).contains("config.example").doesNotContain("hush");
    assertThat(rules.remote.location.toString()).contains("config.example").doesNotContain("hush");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          poll = 1s                                          | remote: has no url
          url = "ftp://me:hush@a/b"                          | remote.url: is not a URL for rules
          url = "https://me:hu/sh@a/b"                       | remote.url: is not a URL for rules
          url = "etcds://me:a@hush/hush@a/b"                 | remote.url: is not a URL for rules
          url = "https://a/b c?token=hush"                   | remote.url: is not a URL for rules
          url = "https://a,b/c"                              | remote.url: is not a URL for rules
          url = "etcd://a:70000/k"                           | remote.url: is not a URL for rules
          url = "etcd://a"                                   | remote: names no key
          url = "etcd://a/k", key = k                        | remote.key: does nothing
          url = "etcd://a/k", field = data                   | remote.field: does nothing
          url = "https://a", key = k                         | remote.key: does nothing
          url = "https://a", field = "a..b"                  | remote.field: 'a..b' is not a path
          url = "https://a", password = hush                 | remote.password: does nothing
          url = "https://me:hush@a", user = me               | remote.user: does nothing
          url = "http://a", ca-file = rules.conf             | remote.ca-file: does nothing
          url = "https://a", ca-file = absent.pem            | remote.ca-file: is not a file
          url = "https://a", headers.X = "hush\\n"           | remote.headers.X: a header's value
          url = "https://a", poll = 1ms                      | remote.poll: '1ms' is not in range
          """)
  void errorMessageOmitsSecret(String settings, String expectedMessage) {
    assertThat(directory.readSingleError("remote { " + settings + " }"))
        .startsWith("rules.conf:1: " + expectedMessage)
        .doesNotContain("hush");
  }

  @Test
  void remoteRulesReplaceLocalRulesAndKeepTopLevelSettings() throws InvalidRulesException {
    RuleSet rules =
        applyRemoteRules(
            LOCAL_FILE + "mode = observe\nrules { local { inbound = \"/\", limit = 1/s } }",
            "slow = 1/s\nrules { fetched { inbound = \"/\", limit = ${slow} } }");

    assertThat(rules.rules).extracting(rule -> rule.name).containsExactly("fetched");
    assertThat(rules.mode).isEqualTo(EnforcementMode.OBSERVE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          method = a.B.c, fallback.method = a.B.d                 | a method's fallback
          method = a.B.c, fallback.throw = a.Busy                 | a method's fallback
          method = a.B.c, fallback.value = true                   | a method's fallback
          method = a.B.c, Fallback { value = null }, mode = off   | a method's fallback
          outbound = a.example, fallback.url = "https://b.example" | fallback.url
          """)
  void privilegedFallbackNeedsTlsOrAllowInsecure(String settings, String reason)
      throws InvalidRulesException {
    RemoteRulesContent content =
        RemoteRulesContent.of(("rules.r { " + settings + " }").getBytes(UTF_8));
    RuleSet strictFile = directory.read("remote = \"http://a\"");
    RuleSet permissiveFile = directory.read("remote { url = \"http://a\", allow-insecure = true }");

    assertThatThrownBy(() -> content.applyTo(strictFile))
        .isInstanceOf(InvalidRulesException.class)
        .hasMessageStartingWith("remote:1: rules.r.")
        .hasMessageContainingAll("without TLS may not use " + reason, "remote.allow-insecure");
    assertThat(content.applyTo(permissiveFile).rules).hasSize(1);
    assertThat(content.withTls().applyTo(strictFile).rules).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"http, false", "HTTP, false", "etcd, false", "HTTPS, true", "etcds, true"})
  void schemeDeterminesWhetherTlsIsUsed(String scheme, boolean expected)
      throws InvalidRulesException {
    assertThat(directory.read("remote = \"" + scheme + "://a/k\"").remote.location.usesTls())
        .isEqualTo(expected);
  }

  @Test
  void responseFallbacksNeedNoTls() throws InvalidRulesException {
    String rules =
        """
        rules.a { outbound = a.example, fallback.status = 503 }
        rules.b { outbound = b.example, fallback.last-good = 1min }
        rules.c { method = a.B.c, limit = 1/s, fallback = off }
        """;

    assertThat(applyRemoteRules("remote = \"http://a\"", rules).rules).hasSize(3);
  }

  @Test
  void validatesRemoteRulesAgainstLocalSettings() throws InvalidRulesException {
    assertThat(applyRemoteRules(LOCAL_FILE + "trusted-proxies = []", PER_IP_RULES).rules)
        .hasSize(1);
    assertThatThrownBy(() -> applyRemoteRules(LOCAL_FILE, PER_IP_RULES))
        .hasMessageContaining("trusted-proxies");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          include "rules.conf"                                      | remote:1: include: remote rules cannot
          rules { r { inbound = "/", limit = 1/s, mode = ${?HOME} } } | cannot read the environment
          rules { r { inbound = ${HOME}, limit = 1/s } }            | cannot read the environment
          rules {}, mode = off                                      | remote:1: mode: cannot come from
          rules {}, remote = "http://elsewhere"                     | remote:1: remote: cannot come from
          rules {}, remote.allow-insecure = true                    | remote:1: remote: cannot come from
          rules { r { inbound = "/", limmit = 1/s } }               | remote:1: rules.r.limmit
          rules { r { inbound = "/"                                 | remote:1:
          {"error": "busy"}                                         | remote:1: error: is not a setting
          {}                                                        | there is no rules block
          <!doctype html><title>Sign in</title>                     | the source is a web page
          ''                                                        | the source is empty
          """)
  void rejectsInvalidRemoteContent(String remote, String expectedMessage) {
    assertThatThrownBy(() -> applyRemoteRules(LOCAL_FILE, remote))
        .isInstanceOf(InvalidRulesException.class)
        .hasMessageContaining(expectedMessage);
  }
}
