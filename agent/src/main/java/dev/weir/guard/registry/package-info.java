/** The list of guard types, {@link dev.weir.guard.registry.GuardTypes}. */
package dev.weir.guard.registry;
