package dev.weir.jdbc;

import dev.weir.harness.Libraries;

/** The drivers, pools and frameworks that the JDBC fixtures use. */
public final class JdbcLibraries {
  public static final Libraries DRIVERS =
      Libraries.ofArtifactsOnly(
          "org.postgresql:postgresql",
          "org.mariadb.jdbc:mariadb-java-client",
          "com.mysql:mysql-connector-j");

  public static final Libraries POOLS =
      Libraries.of(
          "com.zaxxer:HikariCP",
          "org.apache.commons:commons-dbcp2",
          "org.apache.tomcat:tomcat-jdbc",
          "com.mchange:c3p0",
          "com.alibaba:druid");

  static final Libraries MYBATIS =
      Libraries.of(
          "org.springframework:spring-jdbc", "org.mybatis:mybatis", "org.mybatis:mybatis-spring");

  private JdbcLibraries() {}
}
