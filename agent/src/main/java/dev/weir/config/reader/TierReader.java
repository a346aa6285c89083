package dev.weir.config.reader;

import dev.weir.config.hocon.ValidationErrors;
import dev.weir.rule.AttributeKey;
import dev.weir.rule.TargetType;
import dev.weir.rule.Tier;
import dev.weir.rule.match.HttpPattern;
import dev.weir.rule.match.IpAddress;
import dev.weir.rule.match.JdbcPattern;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Reads the keys of one guard's tiers, normalized to the form that calls produce. No error message
 * quotes a key.
 */
final class TierReader {
  private final AttributeKey partitionKey;
  private final TargetType target;

  private final Map<String, String> tierNamesByKey = new HashMap<>();

  TierReader(AttributeKey partitionKey, TargetType target) {
    this.partitionKey = partitionKey;
    this.target = target;
  }

  List<Tier> read(Map<String, ConfigBlock> blocks) {
    List<Tier> tiers = new ArrayList<>();
    for (Map.Entry<String, ConfigBlock> block : blocks.entrySet()) {
      ConfigNode setting = block.getValue().getRequired("keys", "[acme, \"big-*\"]");
      List<String> keys = new ArrayList<>();
      if (setting != null && setting.checkFullyResolved()) {
        for (ConfigNode item : setting.getNonEmptyItems()) {
          addKeys(item, block.getKey(), keys);
        }
      }
      tiers.add(new Tier(block.getKey(), keys));
    }
    return tiers;
  }

  private void addKeys(ConfigNode item, String tierName, List<String> keys) {
    String text = item.getText();
    if (text == null) {
      return;
    }
    try {
      for (String key : normalizeKey(text)) {
        String existingTier = tierNamesByKey.putIfAbsent(key, tierName);
        if (existingTier != null && !existingTier.equals(tierName)) {
          item.reportError(
              "this key is also in tier "
                  + ValidationErrors.quote(existingTier)
                  + "; keep it in one");
          return;
        }
        keys.add(key);
      }
    } catch (IllegalArgumentException e) {
      item.reportError(e);
    }
  }

  private List<String> normalizeKey(String text) {
    if (text.isEmpty()) {
      throw new IllegalArgumentException("a key is empty; remove it");
    }
    if (partitionKey.kind == AttributeKey.Kind.HOST) {
      return normalizeHostKey(NumberWithUnit.trim(text));
    }
    return Collections.singletonList(
        partitionKey.kind == AttributeKey.Kind.IP
            ? normalizeIpKey(NumberWithUnit.trim(text))
            : text);
  }

  private List<String> normalizeHostKey(String text) {
    if (target.executesSql()) {
      return Collections.singletonList(JdbcPattern.normalizeTierKey(text));
    }
    if (text.indexOf('/') >= 0 || text.indexOf('@') >= 0) {
      throw new IllegalArgumentException("a key is not a host; write host or \"host:port\"");
    }
    String host = HttpPattern.normalizeHost(text);
    if (host.indexOf(':', host.indexOf(']') + 1) >= 0) {
      return Collections.singletonList(host);
    }
    // An inbound request need not name a port.
    return target.isClient()
        ? Collections.singletonList(host + ":*")
        : Arrays.asList(host, host + ":*");
  }

  private static String normalizeIpKey(String text) {
    if (text.indexOf('*') >= 0) {
      return text.toLowerCase(Locale.ROOT);
    }
    int slashIndex = text.indexOf('/');
    IpAddress address = IpAddress.parse(slashIndex < 0 ? text : text.substring(0, slashIndex));
    if (address == null) {
      throw new IllegalArgumentException("a key is not an address; write 10.1.2.3 or \"10.1.*\"");
    }
    if (slashIndex >= 0 && !(text.endsWith("/64") && address.toClientKey().endsWith("/64"))) {
      throw new IllegalArgumentException(
          "a tier takes addresses, not networks; give the network a rule with when { ip = [...] }");
    }
    return address.toClientKey();
  }
}
