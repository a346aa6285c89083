package dev.weir.config.hocon;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigIncludeContext;
import com.typesafe.config.ConfigIncluder;
import com.typesafe.config.ConfigIncluderClasspath;
import com.typesafe.config.ConfigIncluderFile;
import com.typesafe.config.ConfigIncluderURL;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigSyntax;
import com.typesafe.config.ConfigValueFactory;
import java.io.File;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One scanned file, which the HOCON library parses. It also supplies the library with the parsed
 * includes.
 */
public final class HoconDocument
    implements ConfigIncluder, ConfigIncluderFile, ConfigIncluderURL, ConfigIncluderClasspath {
  /**
   * Many rules are parsed in chunks, because the library keeps all tokens of a text in memory and
   * copies all of {@code rules} for each top-level {@code rules.NAME}.
   */
  private static final int FIELDS_PER_CHUNK = 100;

  /** The position at which a chunk starts. */
  private static final class ChunkBoundary {
    final int offset;
    final int line;

    /** The enclosing top-level block, or null. */
    final @Nullable String blockName;

    ChunkBoundary(int offset, int line, @Nullable String blockName) {
      this.offset = offset;
      this.line = line;
      this.blockName = blockName;
    }
  }

  final Path file;
  final String text;

  private final ValidationErrors errors;
  private final List<HoconDocument> includedDocuments = new ArrayList<>();
  private final Deque<ConfigObject> parsedIncludes = new ArrayDeque<>();

  private final List<ChunkBoundary> chunkBoundaries = new ArrayList<>();
  private int fieldCount;

  HoconDocument(Path file, String text, ValidationErrors errors) {
    this.file = file;
    this.text = text;
    this.errors = errors;
  }

  void recordFieldStart(int offset, int line, @Nullable String blockName) {
    if (fieldCount++ % FIELDS_PER_CHUNK == 0) {
      chunkBoundaries.add(new ChunkBoundary(offset, line, blockName));
    }
  }

  void recordFieldsEnd(int offset, int line) {
    chunkBoundaries.add(new ChunkBoundary(offset, line, null));
  }

  void addInclude(HoconDocument document) {
    includedDocuments.add(document);
  }

  /** Parses the file and its includes, without resolving substitutions. */
  public ConfigObject parse() throws InvalidRulesException {
    for (HoconDocument document : includedDocuments) {
      parsedIncludes.add(document.parse());
    }
    ConfigObject merged = ConfigValueFactory.fromMap(Collections.emptyMap());
    for (int i = 1; i < chunkBoundaries.size(); i++) {
      merged = parseChunk(chunkBoundaries.get(i - 1), chunkBoundaries.get(i)).withFallback(merged);
    }
    return merged;
  }

  private ConfigObject parseChunk(ChunkBoundary start, ChunkBoundary end)
      throws InvalidRulesException {
    ConfigParseOptions options =
        ConfigParseOptions.defaults()
            .setSyntax(ConfigSyntax.CONF)
            .setOriginDescription(file.toString())
            .setIncluder(this);
    try {
      String chunk =
          (start.blockName == null ? "" : start.blockName + " = { ")
              + text.substring(start.offset, end.offset)
              + (end.blockName == null ? "" : "}");
      return ConfigFactory.parseString(chunk, options).root();
    } catch (ConfigException e) {
      int line = start.line - 1 + (e.origin() == null ? 1 : Math.max(1, e.origin().lineNumber()));
      throw errors.addFatal(
          new SourceLocation(file, line, Integer.MAX_VALUE),
          "",
          "this is not valid HOCON; check its quotes and commas, and keep += out of lists");
    }
  }

  @Override
  public ConfigIncluder withFallback(ConfigIncluder fallback) {
    return this;
  }

  @Override
  public ConfigObject include(ConfigIncludeContext context, String name) {
    if (parsedIncludes.isEmpty()) {
      throw new ConfigException.Generic("an include that was not scanned");
    }
    return parsedIncludes.remove();
  }

  @Override
  public ConfigObject includeFile(ConfigIncludeContext context, File name) {
    return include(context, name.toString());
  }

  // Without the next two methods, the library would load includes from the network and the
  // application's class path.

  @Override
  public ConfigObject includeURL(ConfigIncludeContext context, URL name) {
    return include(context, name.toString());
  }

  @Override
  public ConfigObject includeResources(ConfigIncludeContext context, String name) {
    return include(context, name);
  }
}
