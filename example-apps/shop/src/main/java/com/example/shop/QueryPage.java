package com.example.shop;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.StringJoiner;
import javax.servlet.http.HttpServletRequest;
import javax.sql.DataSource;

/** Lists the rows of a query. */
final class QueryPage implements Page {
  interface RowFormat {
    String format(ResultSet row) throws SQLException;
  }

  private final DataSource database;
  private final String sql;
  private final RowFormat format;

  QueryPage(DataSource database, String sql, RowFormat format) {
    this.database = database;
    this.sql = sql;
    this.format = format;
  }

  @Override
  public PageResponse render(HttpServletRequest request) throws SQLException {
    try (Connection connection = database.getConnection();
        PreparedStatement query = connection.prepareStatement(sql);
        ResultSet rows = query.executeQuery()) {
      StringJoiner line = new StringJoiner(", ");
      while (rows.next()) {
        line.add(format.format(rows));
      }
      return new PageResponse(200, line.toString());
    }
  }
}
