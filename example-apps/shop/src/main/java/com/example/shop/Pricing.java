package com.example.shop;

import java.math.BigDecimal;

/** Converts a net price to the displayed price, including tax. */
final class Pricing {
  private static final int TAX_PERCENT = 20;

  private Pricing() {}

  static String price(int netCents) {
    return "$" + BigDecimal.valueOf(netCents * (100L + TAX_PERCENT) / 100, 2);
  }
}
