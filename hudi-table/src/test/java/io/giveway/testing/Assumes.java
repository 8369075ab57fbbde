package io.giveway.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks a contract test: one that fails if Hudi stops doing what the adapter relies on. {@code
 * ArchitectureTest} requires one for each class that extends Hudi or reaches into it.
 */
@Target(ElementType.METHOD)
public @interface Assumes {
  /** The simple names of the adapter's classes that rely on it, separated by blanks. */
  String by();

  String that();
}
