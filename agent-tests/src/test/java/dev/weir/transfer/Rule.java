package dev.weir.transfer;

import static java.util.stream.Collectors.joining;

import com.example.fixture.transfer.DefaultTransferService;
import com.example.fixture.transfer.TransferService;
import com.example.fixture.transfer.TransferWorkflow;
import java.util.Map;
import java.util.SortedMap;

/**
 * A generated rule, which matches the calls of one case only.
 *
 * @param guards the HOCON value of each guard, by its key
 */
record Rule(String caseId, Target target, SortedMap<String, String> guards) {
  enum Target {
    INBOUND,
    WORKFLOW,
    SERVICE_INTERFACE,
    SERVICE_CLASS,
    OUTBOUND,
    JDBC_STATEMENT,
    JDBC_CONNECT;

    boolean isService() {
      return this == SERVICE_INTERFACE || this == SERVICE_CLASS;
    }

    boolean isMethod() {
      return this == WORKFLOW || isService();
    }

    boolean isJdbc() {
      return this == JDBC_STATEMENT || this == JDBC_CONNECT;
    }
  }

  /** The placeholder for the backup payment service's port, which is not known at generation. */
  static final String BACKUP_PORT = "BACKUP_PORT";

  String getName() {
    return caseId + "-" + target;
  }

  boolean hasGuard(String key) {
    return guards.containsKey(key);
  }

  /** Returns the rule's entry in the {@code rules} object. */
  @Override
  public String toString() {
    return guards.entrySet().stream()
        .map(Map.Entry::toString)
        .collect(joining(", ", getName() + " { " + formatSelector() + ", ", " }"));
  }

  private String formatSelector() {
    return switch (target) {
      case INBOUND -> "inbound=\"POST /transfers/%s/*\"".formatted(caseId);
      case WORKFLOW -> formatMethodSelector(TransferWorkflow.class, "runWorkflow");
      case SERVICE_INTERFACE -> formatMethodSelector(TransferService.class, "executeTransfer");
      case SERVICE_CLASS -> formatMethodSelector(DefaultTransferService.class, "executeTransfer");
      case OUTBOUND -> "outbound=\"127.0.0.1/payments/%s/**\"".formatted(caseId);
      case JDBC_STATEMENT -> "jdbc=\"jdbc:*\", sql=\"* %s *\"".formatted(caseId);
      case JDBC_CONNECT ->
          "jdbc=\"jdbc:*\", on=connect, when { inbound=\"/transfers/%s/*\" }".formatted(caseId);
    };
  }

  private String formatMethodSelector(Class<?> type, String methodName) {
    return "method=\"%s.%s\", when { arg.0=%s }".formatted(type.getName(), methodName, caseId);
  }
}
