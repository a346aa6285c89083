package com.example.shop;

import java.io.IOException;
import java.sql.SQLException;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;

/** Serves a page as plain text. */
final class PageServlet extends HttpServlet {
  private static final long serialVersionUID = 1;

  private final transient Page page;

  PageServlet(Page page) {
    this.page = page;
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    PageResponse pageResponse;
    try {
      pageResponse = page.render(request);
    } catch (SQLException e) {
      pageResponse = new PageResponse(503, "Database unavailable: " + e.getMessage());
    }
    response.setStatus(pageResponse.status);
    response.setContentType("text/plain;charset=UTF-8");
    response.getWriter().println(pageResponse.text);
  }
}
