package dev.weir.outbound;

import static dev.weir.outbound.ClientLibraries.OKHTTP_3_14;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.fixture.outbound.BlockingOkHttp;
import dev.weir.harness.Jdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** An outbound rule adds no startup cost for a client that the app does not use. */
class UnusedClientsIT extends ClientSuite {
  private Path classLoadLog;

  UnusedClientsIT() {
    super(ClientSetup.of(BlockingOkHttp.class, Jdk.JDK_17, OKHTTP_3_14));
  }

  @Override
  protected List<String> getJvmArguments(Path directory) {
    classLoadLog = directory.resolve("classes.log");
    var arguments = new ArrayList<>(List.of("-Xlog:class+load:file=" + classLoadLog));
    arguments.addAll(super.getJvmArguments(directory));
    return arguments;
  }

  @Override
  protected Object getSharingKey() {
    return null;
  }

  @Test
  void loadsAdviceClassesOnlyWithTheirClient() throws Exception {
    loadOutboundRule("limit = 0/s");
    assertThat(readLoadedAdviceClasses()).isEmpty();

    assertThat(isAdmitted("GET", "/ok")).isFalse();

    assertThat(readLoadedAdviceClasses()).isNotEmpty().allMatch(line -> line.contains(".okhttp."));
  }

  private List<String> readLoadedAdviceClasses() throws IOException {
    return Files.readAllLines(classLoadLog).stream()
        .filter(line -> line.matches(".* dev\\.weir\\.adapter\\.\\S*Advice .*"))
        .toList();
  }
}
