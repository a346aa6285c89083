package dev.weir.adapter.apache;

import dev.weir.adapter.spi.ProxyHandler;
import dev.weir.engine.http.ResponseRecorder;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Copies a response of version 4 or 5 to a {@link ResponseRecorder}. */
public final class ResponseRecording {
  /** An entity's {@code getContent} method. */
  public interface ContentSource {
    InputStream openContent() throws IOException;
  }

  private static final int COPY_BUFFER_BYTES = 4096;

  private ResponseRecording() {}

  public static void recordWithoutEntity(
      ResponseRecorder recorder, int status, ApacheHeaders<?> headers) {
    if (recorder.begin(status, headers.toMap())) {
      recorder.finish();
    }
  }

  /**
   * Records the head of a response, except the headers that describe the body before decompression.
   * Returns whether the body is to be recorded.
   */
  public static boolean beginWithEntity(
      ResponseRecorder recorder,
      int status,
      ApacheHeaders<?> headers,
      long entityLength,
      boolean isEntityEncoded) {
    Map<String, List<String>> headersByName = headers.toMap();
    if (entityLength < 0) {
      headersByName.remove("Content-Length");
      if (!isEntityEncoded) {
        headersByName.remove("Content-Encoding");
      }
    }
    return recorder.begin(status, headersByName);
  }

  /**
   * Records an entity that a cache or an interceptor has buffered, and that the application may
   * read repeatedly.
   */
  public static void recordRepeatableEntity(ResponseRecorder recorder, ContentSource content) {
    try {
      copyStream(recorder.wrapStream(content.openContent()), null);
    } catch (IOException e) {
      // Nothing is cached. The application gets the same exception when it reads the entity.
    }
  }

  /**
   * Returns an entity that records {@code content} as it is read. It is a dynamic proxy, so that it
   * keeps all the interfaces of {@code entity}.
   */
  public static Object wrapEntity(ResponseRecorder recorder, Object entity, ContentSource content) {
    return ProxyHandler.createProxy(
        entity.getClass(),
        ApacheReflection.getPublicInterfaces(entity),
        (method, arguments) -> {
          switch (method.getName()) {
            case "getContent":
              return recorder.wrapStream(content.openContent());
            case "writeTo":
              copyStream(recorder.wrapStream(content.openContent()), (OutputStream) arguments[0]);
              return null;
            default:
              return ExternalCalls.invokeExternal(method, entity, arguments);
          }
        });
  }

  private static void copyStream(InputStream content, @Nullable OutputStream sink)
      throws IOException {
    try (InputStream source = content) {
      byte[] buffer = new byte[COPY_BUFFER_BYTES];
      for (int count; (count = source.read(buffer)) >= 0; ) {
        if (sink != null) {
          sink.write(buffer, 0, count);
        }
      }
    }
  }
}
