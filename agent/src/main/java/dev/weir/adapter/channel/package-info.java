/**
 * Masks Weir's interrupts where the JDK would close a channel or socket on an interrupt. Start at
 * {@link dev.weir.adapter.channel.ChannelModule}.
 */
package dev.weir.adapter.channel;
