package dev.weir.redis;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;

/** A TCP proxy on loopback that delays each of the server's responses by {@link #delayMillis}. */
final class DelayingProxy implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  volatile int delayMillis;

  private final ServerSocket listener = new ServerSocket(0, 10, LOOPBACK);
  private final AtomicInteger responseCount = new AtomicInteger();

  DelayingProxy(int serverPort) throws IOException {
    runInBackground(() -> {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(LOOPBACK, serverPort);
        runInBackground(() -> copyStream(client, server, false));
        runInBackground(() -> copyStream(server, client, true));
      }
    });
  }

  /** A closed socket ends the task. */
  private static void runInBackground(Callable<Void> task) {
    Thread thread = new Thread(new FutureTask<>(task));
    thread.setDaemon(true);
    thread.start();
  }

  private Void copyStream(Socket source, Socket destination, boolean isResponse) throws Exception {
    try (source;
        destination) {
      byte[] buffer = new byte[16384];
      for (int length; (length = source.getInputStream().read(buffer)) > 0; ) {
        if (isResponse) {
          Thread.sleep(delayMillis);
          responseCount.incrementAndGet();
        }
        destination.getOutputStream().write(buffer, 0, length);
      }
    }
    return null;
  }

  String getUrl() {
    return "redis://127.0.0.1:" + listener.getLocalPort();
  }

  int getResponseCount() {
    return responseCount.get();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
