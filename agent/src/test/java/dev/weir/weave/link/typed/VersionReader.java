package dev.weir.weave.link.typed;

import com.example.library.Client;

interface VersionReader {
  String readVersion(Client client);
}
