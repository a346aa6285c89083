package com.example.shop;

/** A status and a line of plain text. */
final class PageResponse {
  final int status;
  final String text;

  PageResponse(int status, String text) {
    this.status = status;
    this.text = text;
  }
}
