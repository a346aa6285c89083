package dev.weir.outbound;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.example.fixture.BlockingLatch;
import com.example.fixture.LatchControl;
import com.example.fixture.outbound.Outbound;
import com.example.fixture.outbound.OutboundApp;
import dev.weir.harness.ForkedApp;
import dev.weir.harness.Libraries;
import dev.weir.harness.ProcessOutput;
import dev.weir.harness.SharedAppSuite;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;

/**
 * Base class of the outbound suites. A suite declares the capabilities of its client by
 * implementing their contracts, as {@link ClientContract} does. Each test gets a new stub server,
 * and {@code latch} is that server's latch.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Timeout(value = 40, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class ClientSuite extends SharedAppSuite<Outbound> implements ClientDriver {

  final ClientSetup setup;
  final String clientName;
  StubServer server;

  private final BlockingLatch serverLatch = new BlockingLatch();

  ClientSuite(ClientSetup setup) {
    super(setup.jdk(), Outbound.class);
    this.setup = setup;
    clientName = setup.clientClass().getName();
  }

  @Override
  protected List<String> getJvmArguments(Path directory) {
    return ForkedApp.buildArguments(
        TestCertificate.TRUST_STORE_OPTIONS,
        OutboundApp.class,
        setup.libraries().toArray(Libraries[]::new));
  }

  @Override
  protected Object getSharingKey() {
    return List.of(setup.jdk(), setup.libraries());
  }

  @BeforeEach
  void startServer(TestInfo testInfo) throws IOException {
    latch = serverLatch;
    server = createServer();
    Method testMethod = testInfo.getTestMethod().orElseThrow();
    AlsoRequires requirement = testMethod.getAnnotation(AlsoRequires.class);
    if (requirement != null) {
      for (Class<?> contract : requirement.value()) {
        assumeTrue(contract.isInstance(this), "requires " + contract.getSimpleName());
      }
    }
    String skipReason = setup.skipReasons().get(testMethod.getName());
    assumeTrue(skipReason == null, skipReason);
  }

  @AfterEach
  void stopServer() throws IOException {
    serverLatch.reset();
    if (server != null) {
      server.close();
    }
  }

  @Override
  public StubServer createServer() throws IOException {
    return new StubServer(serverLatch, setup.tls());
  }

  @Override
  public ClientSetup getSetup() {
    return setup;
  }

  @Override
  public String getClientName() {
    return clientName;
  }

  @Override
  public StubServer getServer() {
    return server;
  }

  @Override
  public Outbound getApp() {
    return app;
  }

  @Override
  public LatchControl getLatch() {
    return latch;
  }

  @Override
  public ProcessOutput getLog() {
    return log;
  }

  @Override
  public void loadRulesText(String rulesText) throws IOException, InterruptedException {
    super.loadRulesText(rulesText);
  }

  @Override
  public String loadSingleRule(String settings) throws IOException, InterruptedException {
    return super.loadSingleRule(settings);
  }

  @Override
  public <R> Future<R> startBlockedCall(Callable<R> call) throws IOException {
    return super.startBlockedCall(call);
  }
}
