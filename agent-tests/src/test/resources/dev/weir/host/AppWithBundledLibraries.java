import static net.bytebuddy.matcher.ElementMatchers.nameEndsWith;
import static net.bytebuddy.matcher.ElementMatchers.named;

import com.example.fixture.host.ScriptedApp;
import com.typesafe.config.ConfigFactory;
import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.agent.builder.AgentBuilder;
import net.bytebuddy.asm.Advice;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.Jedis;

/** Uses its own copies of the libraries that Weir bundles, and then runs {@code ScriptedApp}. */
public class AppWithBundledLibraries {
  public static class PrintingAdvice {
    @Advice.OnMethodEnter
    static void onEnter() {
      System.out.println("advice ran");
    }
  }

  public static void main(String[] arguments) throws Exception {
    Class.forName("com.example.fixture.host.MethodCall");
    new AgentBuilder.Default()
        .disableClassFormatChanges()
        .with(AgentBuilder.RedefinitionStrategy.RETRANSFORMATION)
        .type(nameEndsWith("host.MethodCall"))
        .transform((type, description, loader, module, domain) ->
            type.visit(Advice.to(PrintingAdvice.class).on(named("flaky"))))
        .installOn(ByteBuddyAgent.getInstrumentation());

    try (Jedis redis = new Jedis("127.0.0.1", Integer.parseInt(arguments[0]))) {
      var config = ConfigFactory.load();
      LoggerFactory.getLogger("app")
          .debug("{} {} {}", config.getString("greeting"), config.getString("mode"), redis.ping());
    }
    ScriptedApp.main(arguments);
  }
}
