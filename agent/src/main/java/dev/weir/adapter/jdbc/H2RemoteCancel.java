package dev.weir.adapter.jdbc;

import dev.weir.adapter.spi.ReflectionUtils;
import java.lang.reflect.Field;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Withdraws a cancel from H2's server. The server sets a flag on the prepared command, without an
 * acknowledgement, and that fails the command's next run. So the client abandons the command: the
 * server never reuses one that was not closed, and the client prepares a new one.
 */
final class H2RemoteCancel {
  private H2RemoteCancel() {}

  /** {@code sql} is the SQL of a statement that is not prepared, or null if it is unknown. */
  static void withdraw(ActiveStatement activeStatement, @Nullable String sql) {
    if (activeStatement.statement instanceof PreparedStatement) {
      abandonCommand(activeStatement.statement);
    } else if (sql != null) {
      // The command is closed, and the server's cache reuses it for the next prepare of the same
      // SQL.
      try (PreparedStatement holder = activeStatement.connection.prepareStatement(sql)) {
        abandonCommand(holder);
      } catch (SQLException e) {
        // Then the server has no cached command for this SQL either.
      }
    }
  }

  private static void abandonCommand(Statement statement) {
    Class<?> type =
        ReflectionUtils.requireClass(
            "org.h2.jdbc.JdbcPreparedStatement", statement.getClass().getClassLoader());
    Object command =
        ReflectionUtils.readField(ReflectionUtils.requireField(type, "command"), statement);
    if (command != null) {
      // The client treats an identifier this low as evicted by the server.
      Field identifier = ReflectionUtils.requireField(command.getClass(), "id");
      ReflectionUtils.writeField(identifier, command, Integer.MIN_VALUE);
    }
  }
}
