package dev.weir.outbound;

import dev.weir.harness.Libraries;

/** The versions of each HTTP client that the contract runs against. */
public final class ClientLibraries {
  /** HttpClient 3 is listed last, because its commons-codec version is too old for HttpClient 4. */
  public static final Libraries APACHE =
      Libraries.of(
          "org.apache.httpcomponents:httpclient",
          "org.apache.httpcomponents:httpasyncclient",
          "org.apache.httpcomponents.client5:httpclient5",
          "commons-httpclient:commons-httpclient");

  static final Libraries OLD_APACHE =
      Libraries.of(
          "org.apache.httpcomponents:httpclient:4.2.6",
          "org.apache.httpcomponents.client5:httpclient5:5.1.3");

  static final Libraries TOO_OLD_OKHTTP =
      Libraries.of("com.squareup.okhttp3:okhttp:3.3.1", "com.squareup.okhttp:okhttp");
  static final Libraries OKHTTP_3_4 = Libraries.of("com.squareup.okhttp3:okhttp:3.4.2");
  static final Libraries OKHTTP_3_12 = Libraries.of("com.squareup.okhttp3:okhttp:3.12.13");
  static final Libraries OKHTTP_3_14 = Libraries.of("com.squareup.okhttp3:okhttp");
  public static final Libraries OKHTTP_4 = Libraries.of("com.squareup.okhttp3:okhttp:4.12.0");
  static final Libraries OKHTTP_5 = Libraries.of("com.squareup.okhttp3:okhttp-jvm:5.5.1");

  static final Libraries RETROFIT =
      Libraries.ofArtifactsOnly("com.squareup.retrofit2:retrofit:3.0.0");
  static final Libraries FEIGN = Libraries.of("io.github.openfeign:feign-core");
  static final Libraries SPRING_WEB = Libraries.of("org.springframework:spring-web");

  private ClientLibraries() {}
}
