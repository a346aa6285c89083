package com.example.shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.stream.Collectors;
import javax.servlet.http.HttpServletRequest;

/** Fetches the stock level from the supplier. */
final class StockPage implements Page {
  private static final int TIMEOUT_MILLIS = 5000;

  private final URI stockUrl;

  StockPage(String supplierOrigin) {
    this.stockUrl = URI.create(supplierOrigin + "/supplier/stock");
  }

  @Override
  public PageResponse render(HttpServletRequest request) {
    try {
      return new PageResponse(200, fetchStock());
    } catch (IOException e) {
      return new PageResponse(502, "No stock figures: " + e.getMessage());
    }
  }

  private String fetchStock() throws IOException {
    HttpURLConnection connection = (HttpURLConnection) stockUrl.toURL().openConnection();
    connection.setConnectTimeout(TIMEOUT_MILLIS);
    connection.setReadTimeout(TIMEOUT_MILLIS);
    if (connection.getResponseCode() != 200) {
      throw new IOException("the supplier returned status " + connection.getResponseCode());
    }
    try (BufferedReader body =
        new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8))) {
      return body.lines().collect(Collectors.joining(" "));
    }
  }
}
