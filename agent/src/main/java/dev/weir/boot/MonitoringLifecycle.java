package dev.weir.boot;

import dev.weir.admin.AdminService;
import dev.weir.admin.alert.AlertSender;
import dev.weir.engine.Engine;
import dev.weir.event.AgentLogger;
import dev.weir.event.Severity;
import dev.weir.rule.settings.AdminSpec;
import dev.weir.rule.settings.MonitoringSpec;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Keeps logging, alerts and the admin server in sync with the rules file. Disabled features are
 * never loaded.
 */
final class MonitoringLifecycle {
  private final Engine engine;
  private final Path rulesPath;
  private @Nullable AlertSender alertSender;
  private @Nullable AdminService adminService;

  MonitoringLifecycle(Engine engine, Path rulesPath) {
    this.engine = engine;
    this.rulesPath = rulesPath;
  }

  /** Call before the rules are activated, so that their events reach the new destinations. */
  void configureLogAndAlerts(MonitoringSpec spec) {
    AgentLogger.configure(Severity.valueOf(spec.log.level.name()), spec.log.file);
    if (spec.alerts != null && alertSender == null) {
      alertSender = AlertSender.start(spec.alerts, rulesPath.toString());
    } else if (spec.alerts != null && alertSender != null) {
      alertSender.setSpec(spec.alerts);
    } else if (alertSender != null) {
      alertSender.close();
      alertSender = null;
    }
  }

  /** Call after the rules are activated, so that the admin server can report them. */
  void configureAdminServer(@Nullable AdminSpec spec) {
    if (spec != null) {
      if (adminService == null) {
        adminService = new AdminService(engine, rulesPath.toString());
      }
      adminService.startListening(spec);
    } else if (adminService != null) {
      adminService.close();
      adminService = null;
    }
  }
}
