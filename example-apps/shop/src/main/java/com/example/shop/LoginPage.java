package com.example.shop;

import javax.servlet.http.HttpServletRequest;

/** Signs in the shop's one customer: alice, whose password is wonderland. */
final class LoginPage implements Page {
  @Override
  public PageResponse render(HttpServletRequest request) {
    if (!request.getMethod().equals("POST")) {
      return new PageResponse(405, "POST a user and a password");
    }
    boolean isAuthenticated =
        "alice".equals(request.getParameter("user"))
            && "wonderland".equals(request.getParameter("password"));
    return isAuthenticated
        ? new PageResponse(200, "Welcome, alice")
        : new PageResponse(401, "Wrong user or password");
  }
}
