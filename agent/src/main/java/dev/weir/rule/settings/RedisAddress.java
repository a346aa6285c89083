package dev.weir.rule.settings;

import org.jspecify.annotations.Nullable;

/** The location, namespace and credentials of the Redis that stores distributed limits. */
public final class RedisAddress {
  /** A password and an ACL user, which is null for the default user. */
  public static final class Credentials {
    public final @Nullable String user;
    public final String password;

    public Credentials(@Nullable String user, String password) {
      this.user = user;
      this.password = password;
    }
  }

  public final RedisUrl url;
  public final String namespace;
  public final @Nullable Credentials credentials;
  public final @Nullable Credentials sentinelCredentials;

  /** Null without TLS. */
  public final @Nullable TlsSpec tls;

  public RedisAddress(
      RedisUrl url,
      String namespace,
      @Nullable Credentials credentials,
      @Nullable Credentials sentinelCredentials,
      @Nullable TlsSpec tls) {
    this.url = url;
    this.namespace = namespace;
    this.credentials = credentials;
    this.sentinelCredentials = sentinelCredentials;
    this.tls = tls;
  }
}
