/**
 * JDBC policy shared by all drivers, and the classification of SQL statements and exceptions. Start
 * at {@link dev.weir.engine.jdbc.JdbcOperation}.
 */
package dev.weir.engine.jdbc;
