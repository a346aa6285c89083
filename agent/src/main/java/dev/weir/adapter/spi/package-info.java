/** Utilities shared by the adapters. Adapters depend on this package and never on each other. */
package dev.weir.adapter.spi;
