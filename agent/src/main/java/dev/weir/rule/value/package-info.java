/** Value equality, by which a reload detects the rules that have changed. */
package dev.weir.rule.value;
