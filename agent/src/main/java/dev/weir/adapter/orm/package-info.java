/**
 * Tracks the use of JPA and Hibernate sessions, whose unflushed changes make a retry or fallback
 * unsafe. Start at {@link dev.weir.adapter.orm.OrmModule}.
 */
package dev.weir.adapter.orm;
