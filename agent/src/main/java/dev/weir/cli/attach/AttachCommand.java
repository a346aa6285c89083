package dev.weir.cli.attach;

import dev.weir.cli.attach.AttachResultChannel.AttachResult;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import net.bytebuddy.agent.ByteBuddyAgent;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The {@code attach} command. */
@Command(
    name = "attach",
    description = {
      "Loads Weir into a running JVM, which then watches FILE.",
      "Run it on a JDK, as the JVM's user. The exit status is 0 if the JVM runs with FILE, 2 if FILE"
          + " is invalid, and 1 for any other failure."
    })
@SuppressWarnings("NullAway.Init")
public // picocli sets the fields.
final class AttachCommand implements Callable<Integer> {
  @Spec private CommandSpec command;

  @Parameters(index = "0", paramLabel = "PID", description = "The JVM's process id.")
  private long pid;

  @Parameters(index = "1", paramLabel = "FILE", description = "The rules file.")
  private Path file;

  @Override
  public Integer call() throws IOException, URISyntaxException {
    AttachResult result = attachAgent();
    CommandLine commandLine = command.commandLine();
    if (result.exitStatus == 0) {
      commandLine.getOut().println("JVM " + pid + ": " + result.message);
    } else if (result.exitStatus == ExitCode.USAGE) {
      commandLine.getErr().println(result.message);
      commandLine.getErr().println("JVM " + pid + " keeps running unchanged.");
    } else {
      commandLine.getErr().println("cannot attach to " + pid + ": " + result.message);
    }
    return result.exitStatus;
  }

  /**
   * The target JVM validates the file, since its environment variables and permissions are the ones
   * that apply.
   */
  private AttachResult attachAgent() throws IOException, URISyntaxException {
    String validationError = AttachTargetValidator.findValidationError(pid);
    if (validationError != null) {
      return AttachResult.ofFailure(validationError);
    }
    if (!ByteBuddyAgent.AttachmentProvider.DEFAULT.attempt().isAvailable()) {
      return AttachResult.ofFailure("this java is a JRE; run the command with a JDK's");
    }
    File jar =
        new File(AttachCommand.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (AttachResultChannel resultChannel = new AttachResultChannel()) {
      String errorMessage = "the JVM loaded the agent but sent no result; see its standard error";
      try {
        ByteBuddyAgent.attach(
            jar, Long.toString(pid), resultChannel.createAgentArgument(file.toAbsolutePath()));
      } catch (IllegalStateException e) {
        // Between JDK 8 and a later JDK, even a successful load is reported as a failure.
        errorMessage =
            getRootCauseMessage(e)
                + "; check that it is this user's, can read the jar, and allows attaching";
      }
      AttachResult result = resultChannel.receiveResult();
      return result == null ? AttachResult.ofFailure(errorMessage) : result;
    }
  }

  private static String getRootCauseMessage(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null ? String.valueOf(failure.getMessage()).trim() : getRootCauseMessage(cause);
  }
}
