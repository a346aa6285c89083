package dev.weir.bench;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Reads CPU and memory information from the operating system and the JVM. */
final class SystemInfo {
  static final double BYTES_PER_MEGABYTE = 1 << 20;

  private SystemInfo() {}

  static String getCpuModel() throws IOException {
    return readProcField("cpuinfo", "model name").orElse(System.getProperty("os.arch"));
  }

  /** Returns the resident set size of process {@code pid}, or NaN on systems other than Linux. */
  static double getResidentMegabytes(long pid) throws IOException {
    return readProcField(pid + "/status", "VmRSS")
        .map(size -> Double.parseDouble(size.replace("kB", "")) / 1024)
        .orElse(Double.NaN);
  }

  static long measureHeapBytesAfterGc() {
    var memory = ManagementFactory.getMemoryMXBean();
    memory.gc();
    // Collection usage excludes the allocation buffers that were assigned after the collection.
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }

  private static Optional<String> readProcField(String file, String name) throws IOException {
    Path path = Path.of("/proc", file);
    if (!Files.exists(path)) {
      return Optional.empty();
    }
    return Files.readAllLines(path).stream()
        .filter(line -> line.startsWith(name))
        .map(line -> line.substring(line.indexOf(':') + 1).strip())
        .findFirst();
  }
}
