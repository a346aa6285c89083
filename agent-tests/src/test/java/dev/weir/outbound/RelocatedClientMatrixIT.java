package dev.weir.outbound;

import static dev.weir.outbound.ClientLibraries.APACHE;
import static dev.weir.outbound.ClientLibraries.OKHTTP_3_12;
import static dev.weir.outbound.ClientLibraries.OKHTTP_4;
import static dev.weir.outbound.ClientLibraries.OKHTTP_5;
import static dev.weir.outbound.ClientLibraries.OLD_APACHE;

import com.example.fixture.outbound.AsyncOkHttp;
import com.example.fixture.outbound.BlockingOkHttp;
import com.example.fixture.outbound.Client;
import com.example.fixture.outbound.apache.Apache3;
import com.example.fixture.outbound.apache.Apache4;
import com.example.fixture.outbound.apache.Apache5;
import com.example.fixture.outbound.apache.AsyncApache4;
import com.example.fixture.outbound.apache.AsyncApache5;
import com.example.fixture.outbound.apache.LegacyApache4;
import dev.weir.harness.FatJar;
import dev.weir.harness.Jdk;
import dev.weir.harness.Libraries;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** Runs the outbound contract on each client after relocation in a fat jar. */
@Tag("soak")
class RelocatedClientMatrixIT {
  private static final Map<String, String> OKHTTP_ONLY_RELOCATION =
      Map.of("okhttp3", "acme.okhttp3");

  private static FatJar createMinimizedJar(Class<? extends Client> client, Libraries library) {
    return FatJar.of(RelocatedClientsIT.SHADED_RELOCATIONS, library).minimizedFor(client);
  }

  private static ClientSetup createApacheSetup(
      Class<? extends Client> client, Jdk jdk, Libraries library) {
    return ApacheIT.createSetup(client, jdk, createMinimizedJar(client, library));
  }

  @Nested
  class Apache31 extends ClientContract {
    Apache31() {
      super(ApacheIT.createV3Setup(Jdk.JDK_8, createMinimizedJar(Apache3.class, APACHE)));
    }
  }

  @Nested
  class Apache42 extends ClientContract {
    Apache42() {
      super(createApacheSetup(LegacyApache4.class, Jdk.JDK_8, OLD_APACHE));
    }
  }

  @Nested
  class Apache45 extends ClientContract {
    Apache45() {
      super(createApacheSetup(Apache4.class, Jdk.JDK_17, APACHE).withTls());
    }
  }

  @Nested
  class AsyncApache41 extends AsyncClientContract {
    AsyncApache41() {
      super(createApacheSetup(AsyncApache4.class, Jdk.JDK_8, APACHE));
    }
  }

  @Nested
  class Apache56 extends ClientContract {
    Apache56() {
      super(createApacheSetup(Apache5.class, Jdk.JDK_25, APACHE));
    }
  }

  @Nested
  class AsyncApache56 extends AsyncClientContract {
    AsyncApache56() {
      super(createApacheSetup(AsyncApache5.class, Jdk.JDK_17, APACHE).withTls());
    }
  }

  @Nested
  class OkHttp312WithUnrelocatedOkio extends ClientContract {
    OkHttp312WithUnrelocatedOkio() {
      super(
          ClientSetup.of(
              BlockingOkHttp.class, Jdk.JDK_8, FatJar.of(OKHTTP_ONLY_RELOCATION, OKHTTP_3_12)));
    }
  }

  @Nested
  class OkHttp4WithUnrelocatedOkioAndKotlin extends AsyncClientContract {
    OkHttp4WithUnrelocatedOkioAndKotlin() {
      super(
          ClientSetup.of(
              AsyncOkHttp.class, Jdk.JDK_17, FatJar.of(OKHTTP_ONLY_RELOCATION, OKHTTP_4)));
    }
  }

  @Nested
  class OkHttp5 extends AsyncClientContract {
    OkHttp5() {
      super(
          ClientSetup.of(
              AsyncOkHttp.class, Jdk.JDK_25, createMinimizedJar(AsyncOkHttp.class, OKHTTP_5)));
    }
  }

  @Nested
  class FeaturesOfOkHttp4 extends OkHttpFeatureContract {
    FeaturesOfOkHttp4() {
      super(Jdk.JDK_17, FatJar.of(RelocatedClientsIT.SHADED_RELOCATIONS, OKHTTP_4));
    }
  }
}
