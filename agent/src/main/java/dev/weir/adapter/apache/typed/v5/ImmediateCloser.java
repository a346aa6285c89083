package dev.weir.adapter.apache.typed.v5;

import static dev.weir.adapter.apache.ExternalCalls.runExternal;

import dev.weir.adapter.apache.AsyncConnections;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.io.ModalCloseable;

/** Closes a session or an endpoint without a graceful shutdown. */
final class ImmediateCloser implements AsyncConnections.Closer {
  static final ImmediateCloser INSTANCE = new ImmediateCloser();

  @Override
  public void closeImmediately(Object connection) {
    ModalCloseable closeable = (ModalCloseable) connection;
    runExternal(() -> closeable.close(CloseMode.IMMEDIATE));
  }
}
