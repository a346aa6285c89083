/**
 * Debounces and batches events, and sends them to the alert webhook. Start at {@link
 * dev.weir.admin.alert.AlertSender}.
 */
package dev.weir.admin.alert;
