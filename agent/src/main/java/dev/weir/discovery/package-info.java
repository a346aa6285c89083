/**
 * Records the routes, hosts and databases that the application uses, and generates suggested rules
 * for them. Start at {@link dev.weir.discovery.EndpointRegistry}.
 */
package dev.weir.discovery;
