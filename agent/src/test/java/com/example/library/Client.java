package com.example.library;

/** The library that the tests' typed adapter is compiled against. They compile other versions. */
public class Client {
  public String name = "compile-time";

  public static Client create() {
    return new Client();
  }

  public String send(Listener listener) {
    return listener.onResponse(name);
  }

  public String getVersion() {
    return "compile-time";
  }
}
