package dev.weir.adapter.urlconnection;

import dev.weir.adapter.spi.ReflectionUtils;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.Socket;
import java.net.SocketImpl;

/**
 * Shuts down the socket beneath a JDK TLS socket, because closing the TLS socket waits for a
 * blocked write.
 */
final class TlsSocketAborter {
  private static final String JDK_SSL_SOCKET_CLASS = "sun.security.ssl.SSLSocketImpl";

  private TlsSocketAborter() {}

  /** Fails any write in progress. Has no effect on other socket implementations. */
  static void abortWrites(Socket socket) throws IOException {
    if (!socket.getClass().getName().equals(JDK_SSL_SOCKET_CLASS)) {
      return;
    }
    try {
      Object plainSocket =
          ReflectionUtils.readField(
              ReflectionUtils.requireField(socket.getClass().getSuperclass(), "self"), socket);
      Method shutdownOutput = SocketImpl.class.getDeclaredMethod("shutdownOutput");
      shutdownOutput.setAccessible(true);
      shutdownOutput.invoke(ReflectionUtils.requireField(Socket.class, "impl").get(plainSocket));
    } catch (InvocationTargetException e) {
      // The socket is already closed.
      throw new IOException(e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
