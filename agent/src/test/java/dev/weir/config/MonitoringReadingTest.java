package dev.weir.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.rule.RuleSet;
import dev.weir.rule.format.RuleFormatter;
import dev.weir.rule.settings.MonitoringSpec;
import dev.weir.testing.TestRules;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MonitoringReadingTest {
  private static final String ALL_SETTINGS =
      """
      log { level = warn, file = "/var/log/weir.log" }
      admin { port = 9464, host = 0.0.0.0, token = hunter2 }
      alerts { webhook = "https://ann:hunter2@chat.example:8443/hunter2?key=hunter2", format = wecom }
      """;

  private static RuleSet readSettings(String settings) {
    return TestRules.parseFile("rules {}\n" + settings);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "admin {}",
        "admin = off",
        "admin.port = ${?WEIR_UNSET}",
        "admin.host = 0.0.0.0"
      })
  void adminIsOffWithoutAPort(String settings) {
    assertThat(readSettings(settings).monitoring.admin).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", "127.8.8.8", "LocalHost", "\"::1\""})
  void loopbackNeedsNoToken(String host) {
    assertThat(readSettings("admin { port = 1, host = " + host + " }").monitoring.admin.token)
        .isNull();
  }

  @Test
  void maskedOutputHasDefaultsAndNoSecrets() {
    assertThat(RuleFormatter.formatMasked(readSettings("admin = 9464")))
        .contains("log { level = info, file = null }")
        .contains("admin { port = 9464, host = \"127.0.0.1\", token = null }");
    assertThat(RuleFormatter.formatMasked(readSettings(ALL_SETTINGS)))
        .contains("https://chat.example:8443/(masked)", "format = wecom", "level = warn")
        .doesNotContain("hunter2");
  }

  @Test
  void unmaskedOutputRoundTripsAndChangedSecretIsDetected() {
    MonitoringSpec original = readSettings(ALL_SETTINGS).monitoring;

    assertThat(
            TestRules.parseFile(RuleFormatter.format(readSettings(ALL_SETTINGS)))
                .monitoring
                .listChangedBlocks(original))
        .isEmpty();
    assertThat(
            readSettings(ALL_SETTINGS.replace("hunter2", "hunter3"))
                .monitoring
                .listChangedBlocks(original))
        .containsExactly("admin", "alerts");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          admin { port = 1, host = 0.0.0.0 }                        | admin.host: is not a loopback address
          admin { port = 1, host = "::" }                           | admin.host: is not a loopback address
          admin { port = 1, host = 127.0.0.1.example }              | admin.host: is not a loopback address
          admin { port = 1, host = 10.0.0.1, token = ${?WEIR_UNSET} } | admin.host: is not a loopback address
          admin { port = 1, host = "127.0.0.1:80" }                 | without a port
          admin { port = 1, token = "" }                            | admin.token: is empty
          admin { port = 1, token = "hunter2 x" }                   | admin.token: is empty, or contains a space
          admin { port = 1, tokn = hunter2 }                        | token
          admin { port = 1, token = hunter2$x }                     | :2:
          admin { port = 1, token = x@hunter2 }                     | :2:
          admin { port = 65536 }                                    | admin.port:
          log.level = loud                                          | log.level:
          log.file = ""                                             | log.file: is empty
          alerts.format = slack                                     | alerts: has no webhook
          alerts.webhook = "chat.example/hunter2"                   | alerts.webhook: is not an http
          alerts.webhook = https://chat.example/hunter2             | :2:
          alerts { webhook = "http://a/hunter2", format = teams }   | alerts.format:
          alerts { webhook = "http://a/hunter2 }                    | :2:
          alerts { webhook "http://a/hunter2" }                     | :2:
          """)
  void errorMessageOmitsSecret(String settings, String expectedMessage) {
    assertThatThrownBy(() -> readSettings(settings))
        .cause()
        .hasMessageContaining(expectedMessage)
        .hasMessageNotContaining("hunter2");
  }
}
