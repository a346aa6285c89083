/**
 * Watches etcd or a URL for rules, and merges them with the file's settings. Start at {@link
 * dev.weir.config.remote.RemoteRulesCoordinator}.
 */
package dev.weir.config.remote;
