package dev.weir.admin.http;

import java.io.IOException;

/**
 * Handles GET requests for one path of the admin port. It runs on the server's only thread, after
 * the token and the Host header have been checked, so it must not block.
 */
public interface Endpoint {
  AdminResponse handleGet(QueryParameters query) throws IOException;
}
