package dev.weir.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.function.Predicate;

/** Measures the agent's overhead on one inbound request, for various rules and requests. */
final class RequestSuite implements Suite {
  @Override
  public String getName() {
    return "request";
  }

  @Override
  public void run(RunMode runMode, Predicate<String> rowFilter) throws Exception {
    MarkdownTable table =
        new MarkdownTable(
            "Inbound requests",
            "An admitted request through the servlet advice: Tomcat's own request objects, no network.",
            "Shape",
            "ns",
            "Bytes");
    for (RequestShape shape : RequestShape.ALL) {
      if (rowFilter.test(shape.name())) {
        Path rulesFile =
            BenchmarkFiles.writeRulesFile(
                shape.ruleCount(),
                i ->
                    shape
                        .ruleGenerator()
                        .apply(i)
                        .replace("RATE", Capacity.UNLIMITED.getRate() + "/s"));
        Files.writeString(rulesFile, "trusted-proxies = [10.0.0.0/8]", StandardOpenOption.APPEND);
        JmhRunner.Score score =
            new JmhRunner(RequestBenchmark.class, runMode)
                .configure(options -> options.warmupIterations(runMode.select(0, 6, 10)))
                .param("shapeIndex", RequestShape.ALL.indexOf(shape))
                .param("rulesFile", rulesFile)
                .jvmOptions(List.of(BenchmarkFiles.getAgentOption(rulesFile)))
                .run();
        table.printRow(shape.name(), score.formatTime(), score.bytes());
      }
    }
  }
}
