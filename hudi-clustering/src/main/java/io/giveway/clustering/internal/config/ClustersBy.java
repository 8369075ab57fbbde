package io.giveway.clustering.internal.config;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Ties a public strategy class, and users' subclasses of it, to the object that clusters for it.
 */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface ClustersBy {
  Class<? extends StrategyTraits> value();
}
