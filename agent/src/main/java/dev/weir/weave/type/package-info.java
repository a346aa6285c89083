/**
 * Reads a class's methods and supertypes from class files, without loading classes. Start at {@link
 * dev.weir.weave.type.TypeHierarchyResolver}.
 */
package dev.weir.weave.type;
