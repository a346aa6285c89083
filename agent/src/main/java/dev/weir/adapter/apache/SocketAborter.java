package dev.weir.adapter.apache;

import java.io.IOException;
import java.net.Socket;
import org.jspecify.annotations.Nullable;

/** Closes a socket that another thread may be blocked on. */
public final class SocketAborter {
  private SocketAborter() {}

  /** Makes a later {@code close} return at once. */
  public static void setZeroLinger(@Nullable Socket socket) {
    try {
      if (socket != null) {
        socket.setSoLinger(true, 0);
      }
    } catch (IOException e) {
      // The socket is already closed, so no thread can be blocked on it.
    }
  }

  public static void closeWithReset(Socket socket) {
    setZeroLinger(socket);
    try {
      socket.close();
    } catch (IOException e) {
      // The socket is closed despite the exception.
    }
  }
}
