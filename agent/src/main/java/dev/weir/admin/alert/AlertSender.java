package dev.weir.admin.alert;

import dev.weir.event.AgentLogger;
import dev.weir.event.EventPublisher;
import dev.weir.rule.settings.AlertSpec;
import dev.weir.time.PeriodicThread;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;

/**
 * Sends events to the webhook from a dedicated thread. A publishing thread only updates the
 * debouncer's table.
 */
public final class AlertSender {
  /**
   * The delay between two posts. DingTalk and WeCom accept 20 per minute, and Slack one per second.
   */
  private static final long SEND_INTERVAL_MILLIS = 4000;

  private static final long POLL_INTERVAL_MILLIS = 250;
  private static final int MAX_ATTEMPTS = 3;

  private final AlertDebouncer debouncer = new AlertDebouncer();
  private final PeriodicThread senderThread;
  private final String rulesFile;
  private final long sendIntervalMillis;
  private volatile AlertSpec spec;
  private boolean isFailureLogged;

  private AlertSender(AlertSpec spec, String rulesFile, long sendIntervalMillis) {
    this.spec = spec;
    this.rulesFile = rulesFile;
    this.sendIntervalMillis = sendIntervalMillis;
    senderThread =
        new PeriodicThread(
            "alerts", Math.min(POLL_INTERVAL_MILLIS, sendIntervalMillis), this::sendNextBatch);
  }

  /**
   * Starts a sender. {@code rulesFile} distinguishes this application from others on the same host.
   */
  public static AlertSender start(AlertSpec spec, String rulesFile) {
    return start(spec, rulesFile, SEND_INTERVAL_MILLIS);
  }

  static AlertSender start(AlertSpec spec, String rulesFile, long sendIntervalMillis) {
    AlertSender alertSender = new AlertSender(spec, rulesFile, sendIntervalMillis);
    EventPublisher.setListener(event -> alertSender.debouncer.addEvent(event, System.nanoTime()));
    alertSender.senderThread.start();
    return alertSender;
  }

  public void setSpec(AlertSpec newSpec) {
    spec = newSpec;
  }

  public void close() {
    EventPublisher.setListener(null);
    senderThread.stop();
  }

  private void sendNextBatch() throws InterruptedException {
    AlertBatch batch = debouncer.pollBatch(System.nanoTime());
    if (batch != null) {
      sendBatch(batch);
    }
  }

  private void sendBatch(AlertBatch batch) throws InterruptedException {
    String origin = getHostName() + " (" + rulesFile + ")";
    boolean delivered = false;
    for (int attempt = 1; attempt <= MAX_ATTEMPTS && !delivered; attempt++) {
      AlertSpec currentSpec = spec;
      try {
        WebhookClient.post(
            currentSpec, WebhookPayloadFormatter.formatPayload(currentSpec.format, origin, batch));
        delivered = true;
        isFailureLogged = false;
      } catch (IOException e) {
        if (attempt == MAX_ATTEMPTS && !isFailureLogged) {
          isFailureLogged = true;
          AgentLogger.warn(
              "alerts are not reaching " + currentSpec.getOrigin() + ": " + e.getMessage());
        }
      }
      Thread.sleep(sendIntervalMillis);
    }
  }

  private static String getHostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      // The local host name does not resolve.
      return System.getenv().getOrDefault("HOSTNAME", "an unknown host");
    }
  }
}
