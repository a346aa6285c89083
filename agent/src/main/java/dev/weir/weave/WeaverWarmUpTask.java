package dev.weir.weave;

import dev.weir.event.InternalErrors;
import dev.weir.weave.type.ClassFileScanner;
import dev.weir.weave.type.TypeInfo;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import net.bytebuddy.utility.StreamDrainer;

/**
 * Weaves a sample class and discards the result. Runs concurrently with application startup, so
 * that Byte Buddy is loaded on an idle core before the first class needs weaving.
 */
public final class WeaverWarmUpTask implements Runnable {
  @Override
  public void run() {
    try (InputStream sample =
        WeaverWarmUpTask.class.getResourceAsStream("WeaverWarmUpTask.class")) {
      ClassFileScanner file =
          new ClassFileScanner(StreamDrainer.DEFAULT.drain(Objects.requireNonNull(sample)));
      List<JoinPoint> joinPoints = new ArrayList<>();
      for (TypeInfo.MethodInfo method : new TypeInfo(file.reader).methods) {
        if (method.hasSourceBody()) {
          joinPoints.add(new JoinPoint(method, 0, AdviceMode.FULL));
          joinPoints.add(new JoinPoint(method, 0, AdviceMode.LEAN));
        }
      }
      AdviceClassVisitor.rewrite(file, joinPoints);
    } catch (IOException | RuntimeException | LinkageError e) {
      InternalErrors.report("warming up", e);
    }
  }
}
