package dev.weir.adapter.apache;

import dev.weir.weave.RelocationDetector;
import org.jspecify.annotations.Nullable;

/** The major versions, and the packages that each is found under. */
@SuppressWarnings("ImmutableEnumChecker") // A detector only gains roots, and is thread-safe.
public enum ApacheVersion {
  V3("commons.httpclient.", "http", "HttpClient#executeMethod", "HttpMethodBase#getResponseBody"),
  V4("http.", "http", "HttpRequest#getRequestLine", "client.methods.HttpUriRequest#isAborted"),
  V5("hc.", "hc http", "core5.http.HttpRequest#getAuthority", "client5.http.HttpRoute#getHopCount");

  private static final ApacheVersion[] ALL = values();

  final RelocationDetector relocationDetector;
  final String originalRootPackage;
  private final String packageSuffix;

  ApacheVersion(String packageName, String packageKeywords, String... markerClasses) {
    packageSuffix = "apache.".concat(packageName);
    originalRootPackage = "org.".concat(packageSuffix);
    relocationDetector =
        new RelocationDetector(originalRootPackage, packageKeywords, markerClasses);
  }

  public boolean containsType(Class<?> type) {
    return relocationDetector.findRootPackage(type) != null;
  }

  /** Returns the root package of {@code type}, or null if it is not an Apache class. */
  static @Nullable String findRootPackage(Class<?> type) {
    for (ApacheVersion version : ALL) {
      String root = version.relocationDetector.findRootPackage(type);
      if (root != null) {
        return root;
      }
    }
    return null;
  }

  static boolean isApacheType(Class<?> type) {
    return findRootPackage(type) != null;
  }

  /**
   * Also returns false under a root such as {@code com.acme.http}, which application classes may
   * share.
   */
  static boolean isUnambiguousApacheType(Class<?> type) {
    for (ApacheVersion version : ALL) {
      String root = version.relocationDetector.findRootPackage(type);
      if (root != null && root.endsWith(version.packageSuffix)) {
        return true;
      }
    }
    return false;
  }
}
