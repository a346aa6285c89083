package dev.weir.rule;

/** The alternative forms of a {@code fallback} block. Each {@link TargetType} supports a subset. */
public enum FallbackForm {
  RESPONSE("status body content-type headers", "{ status = 200, body = \"text\" }"),
  URL("url", "{ url = \"http://backup\" }"),
  LAST_GOOD("last-good", "{ last-good = 5min }"),
  VALUE("value", "{ value = 0 }"),
  METHOD("method", "{ method = com.acme.Backup.quote }"),
  THROW("throw", "{ throw = com.acme.Busy }");

  /** The names of the form's settings, separated by spaces. */
  public final String settingNames;

  /** A block of this form, for error messages. */
  public final String example;

  FallbackForm(String settingNames, String example) {
    this.settingNames = settingNames;
    this.example = example;
  }
}
