package com.example.shop;

import java.sql.SQLException;
import javax.servlet.http.HttpServletRequest;

/** Renders the shop's response for one path. */
interface Page {
  PageResponse render(HttpServletRequest request) throws SQLException;
}
