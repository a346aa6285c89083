/**
 * Guards JDBC statements and connection acquisition, and tracks transactions. Start at {@link
 * dev.weir.adapter.jdbc.JdbcModule}.
 */
package dev.weir.adapter.jdbc;
