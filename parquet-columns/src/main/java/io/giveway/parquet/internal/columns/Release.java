package io.giveway.parquet.internal.columns;

/** This release of Giveway. */
public final class Release {
  /** The version in the project's POM. */
  public static final String VERSION = "0.1.0";

  /** The key in the footer of each Parquet file that Giveway writes. Its value is the version. */
  public static final String FOOTER_KEY = "giveway.version";

  private Release() {}
}
