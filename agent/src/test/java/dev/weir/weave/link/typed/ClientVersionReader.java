package dev.weir.weave.link.typed;

import com.example.library.Client;
import java.util.function.Function;

/** An optional part, which refers to its library method only through a method reference. */
final class ClientVersionReader implements VersionReader {
  private final Function<Client, String> getter = Client::getVersion;

  @Override
  public String readVersion(Client client) {
    return getter.apply(client);
  }
}
