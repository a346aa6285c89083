package dev.weir.cli.attach;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;

/**
 * Carries the result of {@code attach} from the target JVM back to the command, which the JDK's
 * attach API cannot do. It uses a loopback socket, since the two may not share a temporary
 * directory.
 */
public final class AttachResultChannel implements Closeable {
  private static final Pattern ARGUMENT_PATTERN =
      Pattern.compile("(?s)(?:(?<port>\\d{1,5}),(?<token>[\\p{XDigit}-]{36}),)?(?<file>.*)");
  private static final int TIMEOUT_MILLIS = 2000;

  /**
   * A message of this length fits in {@code writeUTF} whatever its characters, and in the kernel's
   * socket buffer until it is read.
   */
  private static final int MAX_MESSAGE_LENGTH = 20_000;

  /** An exit status and a message for the operator. */
  public static final class AttachResult {
    final int exitStatus;
    final String message;

    private AttachResult(int exitStatus, String message) {
      this.exitStatus = exitStatus;
      this.message = message;
    }

    public static AttachResult ofSuccess(String message) {
      return new AttachResult(0, message);
    }

    public static AttachResult ofFailure(String message) {
      return new AttachResult(1, message);
    }

    public static AttachResult ofInvalidRules(String message) {
      return new AttachResult(ExitCode.USAGE, message);
    }

    @Override
    public String toString() {
      return message;
    }
  }

  private final ServerSocket serverSocket = new ServerSocket(0, 50, getLoopbackAddress());
  private final String token = UUID.randomUUID().toString();

  AttachResultChannel() throws IOException {}

  /** Always IPv4, because the two JVMs may prefer different address families. */
  private static InetAddress getLoopbackAddress() throws IOException {
    return InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
  }

  String createAgentArgument(Path file) {
    return serverSocket.getLocalPort() + "," + token + "," + file;
  }

  /**
   * Returns the result that the target JVM has sent, or null if none arrives within {@link
   * #TIMEOUT_MILLIS}.
   */
  @Nullable AttachResult receiveResult() throws IOException {
    serverSocket.setSoTimeout(TIMEOUT_MILLIS);
    while (true) {
      Socket socket;
      try {
        socket = serverSocket.accept();
      } catch (SocketTimeoutException e) {
        return null;
      }
      try (DataInputStream in = new DataInputStream(socket.getInputStream())) {
        socket.setSoTimeout(TIMEOUT_MILLIS);
        if (in.readUTF().equals(token)) {
          return new AttachResult(in.readByte(), in.readUTF());
        }
      } catch (IOException e) {
        // Ignore the connection: any local process can connect to this socket.
      }
    }
  }

  @Override
  public void close() throws IOException {
    serverSocket.close();
  }

  /**
   * Returns the rules file in the agent's {@code argument}. Other tools, such as jcmd, pass only
   * the file.
   */
  public static String parseRulesFile(String argument) {
    return matchArgument(argument).group("file");
  }

  /** Returns false if no command is waiting for the result. */
  public static boolean sendResult(String argument, AttachResult result) {
    Matcher matcher = matchArgument(argument);
    if (matcher.group("port") == null) {
      return false;
    }
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      int port = Integer.parseInt(matcher.group("port"));
      socket.connect(new InetSocketAddress(getLoopbackAddress(), port), TIMEOUT_MILLIS);
      DataOutputStream out = new DataOutputStream(socket.getOutputStream());
      out.writeUTF(matcher.group("token"));
      out.writeByte(result.exitStatus);
      out.writeUTF(
          result.message.substring(0, Math.min(result.message.length(), MAX_MESSAGE_LENGTH)));
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private static Matcher matchArgument(String argument) {
    Matcher matcher = ARGUMENT_PATTERN.matcher(argument);
    boolean unused = matcher.matches();
    return matcher;
  }
}
