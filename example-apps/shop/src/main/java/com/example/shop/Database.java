package com.example.shop;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import javax.sql.DataSource;

/** The shop's in-memory database, behind a pool small enough for reports to exhaust. */
final class Database {
  private Database() {}

  static DataSource createDataSource() {
    HikariConfig poolConfig = new HikariConfig();
    poolConfig.setJdbcUrl(
        "jdbc:h2:mem:shop;DB_CLOSE_DELAY=-1;INIT=runscript from 'classpath:schema.sql'");
    poolConfig.setMaximumPoolSize(5);
    return new HikariDataSource(poolConfig);
  }
}
