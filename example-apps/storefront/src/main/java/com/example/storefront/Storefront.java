package com.example.storefront;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.core.env.Environment;

/**
 * A Spring Boot service in front of the shop: {@code java -jar storefront.jar [--server.port=PORT]
 * [--shop.url=URL]}.
 */
@SpringBootApplication
public class Storefront {
  public static void main(String[] args) {
    Environment environment = SpringApplication.run(Storefront.class, args).getEnvironment();
    IO.println(
        "storefront listening on http://127.0.0.1:" + environment.getProperty("local.server.port"));
  }
}
