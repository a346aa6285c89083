package dev.weir.weave.link.typed;

import com.example.library.Client;
import com.example.library.Handler;
import com.example.library.Listener;
import dev.weir.weave.link.TypedAdapterLoader;
import java.util.List;
import java.util.function.Supplier;
import javax.net.SocketFactory;

/** Returns what it reads from the library through each kind of reference. */
final class SampleAdapter implements Supplier<List<String>> {
  private final VersionReader versionReader =
      TypedAdapterLoader.findOptionalPart(VersionReader.class, "ClientVersionReader");

  SampleAdapter(Runnable constructorAction) {
    constructorAction.run();
  }

  @Override
  public List<String> get() {
    Client client = Client.create();
    return List.of(
        client.name,
        client.send(new PrefixListener()),
        "com.example.library.attribute",
        SocketFactory.class.getSimpleName(),
        versionReader == null ? "no version" : versionReader.readVersion(client));
  }

  private static final class PrefixListener extends Handler implements Listener {
    @Override
    public String onResponse(String body) {
      return getPrefix() + body;
    }
  }
}
