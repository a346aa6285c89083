package com.example.library;

public interface Listener {
  String onResponse(String body);
}
