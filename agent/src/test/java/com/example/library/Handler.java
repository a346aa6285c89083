package com.example.library;

public abstract class Handler {
  protected String getPrefix() {
    return "compile-time";
  }
}
