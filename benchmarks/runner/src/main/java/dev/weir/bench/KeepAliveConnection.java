package dev.weir.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;

/**
 * A keep-alive HTTP connection to a loopback port. It does minimal work, because it shares CPU
 * cores with the server.
 */
final class KeepAliveConnection implements AutoCloseable {
  private static final String CONTENT_LENGTH_PREFIX = "\r\nContent-Length: ";
  private static final String BLANK_LINE = "\r\n\r\n";

  private final int port;
  private final byte[] buffer = new byte[16_384];
  private Socket socket;

  KeepAliveConnection(int port) throws IOException {
    this.port = port;
    socket = openSocket();
  }

  private Socket openSocket() throws IOException {
    Socket newSocket = new Socket(InetAddress.getLoopbackAddress(), port);
    newSocket.setTcpNoDelay(true);
    newSocket.setSoTimeout(30_000);
    return newSocket;
  }

  static byte[] encodeRequest(String methodAndPath) {
    return (methodAndPath + " HTTP/1.1\r\nHost: localhost" + BLANK_LINE).getBytes(ISO_8859_1);
  }

  /** Sends {@code request}, reads the whole response, and returns its status code. */
  int send(byte[] request) throws IOException {
    socket.getOutputStream().write(request);
    int totalBytes = 0;
    while (true) {
      int bytesRead = socket.getInputStream().read(buffer, totalBytes, buffer.length - totalBytes);
      if (bytesRead <= 0) {
        throw new IOException("the response is truncated or exceeds the read buffer");
      }
      totalBytes += bytesRead;
      String response = new String(buffer, 0, totalBytes, ISO_8859_1);
      if (isComplete(response)) {
        if (response.contains("\r\nConnection: close")) {
          socket.close();
          socket = openSocket();
        }
        return Integer.parseInt(response, 9, 12, 10);
      }
    }
  }

  static boolean isComplete(String response) {
    int headerEndIndex = response.indexOf(BLANK_LINE);
    int contentLengthIndex = response.indexOf(CONTENT_LENGTH_PREFIX);
    if (headerEndIndex < 0 || contentLengthIndex < 0) {
      return response.endsWith("\r\n0" + BLANK_LINE);
    }
    int valueIndex = contentLengthIndex + CONTENT_LENGTH_PREFIX.length();
    return response.length() - headerEndIndex - BLANK_LINE.length()
        >= Integer.parseInt(response, valueIndex, response.indexOf('\r', valueIndex), 10);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
