package dev.weir.outbound;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A request that reached a server. The target is the path and query. */
record RecordedRequest(String method, String target, Map<String, String> headers, String body) {
  static RecordedRequest parse(InputStream in, Consumer<String> beforeBodyCallback)
      throws IOException {
    String[] requestLine = readLine(in).split(" ", -1);
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String line = readLine(in); !line.isEmpty(); line = readLine(in)) {
      String[] header = line.split(":", 2);
      headers.merge(header[0], header[1].trim(), (earlier, later) -> earlier + ", " + later);
    }
    beforeBodyCallback.accept(requestLine[1]);
    String body =
        headers.containsKey("Transfer-Encoding")
            ? readChunkedBody(in)
            : readText(in, Integer.parseInt(headers.getOrDefault("Content-Length", "0")));
    return new RecordedRequest(requestLine[0], requestLine[1], headers, body);
  }

  String getHeader(String name) {
    return headers.get(name);
  }

  private static String readChunkedBody(InputStream in) throws IOException {
    var body = new StringBuilder();
    int chunkSize;
    do {
      chunkSize = Integer.parseInt(readLine(in), 16);
      body.append(readText(in, chunkSize));
      readLine(in);
    } while (chunkSize > 0);
    return body.toString();
  }

  private static String readText(InputStream in, int length) throws IOException {
    byte[] bytes = in.readNBytes(length);
    if (bytes.length < length) {
      throw new EOFException("received " + bytes.length + " of " + length + " bytes");
    }
    return new String(bytes, UTF_8);
  }

  private static String readLine(InputStream in) throws IOException {
    var line = new StringBuilder();
    for (int nextByte = in.read(); nextByte != '\n'; nextByte = in.read()) {
      if (nextByte < 0) {
        throw new EOFException();
      }
      line.append((char) nextByte);
    }
    return line.toString().strip();
  }
}
