package com.example.storefront;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Greets visitors and relays the shop's catalogue. */
@RestController
class OffersController {
  private final HttpClient client = HttpClient.newHttpClient();
  private final HttpRequest catalogueRequest;

  OffersController(@Value("${shop.url}") String shopUrl) {
    catalogueRequest =
        HttpRequest.newBuilder(URI.create(shopUrl + "/catalogue"))
            .timeout(Duration.ofSeconds(5))
            .build();
  }

  @GetMapping("/welcome")
  String getWelcome() {
    return "Welcome\n";
  }

  @GetMapping("/offers")
  ResponseEntity<String> getOffers() throws IOException, InterruptedException {
    HttpResponse<String> response = client.send(catalogueRequest, BodyHandlers.ofString());
    return ResponseEntity.status(response.statusCode()).body(response.body());
  }

  @ExceptionHandler
  ResponseEntity<String> handleShopUnreachable(IOException e) {
    return ResponseEntity.status(HttpStatus.BAD_GATEWAY).body("No offers: " + e + "\n");
  }
}
