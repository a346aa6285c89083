package dev.weir.admin.http;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.hc.core5.http.NameValuePair;
import org.apache.hc.core5.net.WWWFormCodec;

/** The parameters in a request's URL. */
public final class QueryParameters {
  private final List<NameValuePair> parameters;

  QueryParameters(String queryString) {
    parameters = WWWFormCodec.parse(queryString, StandardCharsets.UTF_8);
  }

  public List<String> getValues(String name) {
    List<String> values = new ArrayList<>();
    for (NameValuePair parameter : parameters) {
      if (parameter.getName().equals(name) && parameter.getValue() != null) {
        values.add(parameter.getValue());
      }
    }
    return values;
  }
}
