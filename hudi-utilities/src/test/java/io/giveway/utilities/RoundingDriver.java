package io.giveway.utilities;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Properties;

/**
 * PostgreSQL's driver, with timestamps rounded to milliseconds as SQL Server's gives a {@code
 * datetime}.
 */
public final class RoundingDriver extends org.postgresql.Driver {
  @Override
  public Connection connect(String url, Properties info) throws SQLException {
    return (Connection) rounding(super.connect(url, info), Connection.class);
  }

  private static Object rounding(Object real, Class<?> type) {
    return java.lang.reflect.Proxy.newProxyInstance(
        RoundingDriver.class.getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, args) -> {
          Object result = method.invoke(real, args);
          if (result instanceof LocalDateTime time) {
            return time.plusNanos(500_000).truncatedTo(ChronoUnit.MILLIS);
          } else if (method.getName().equals("getScale")) {
            return Math.min(3, (Integer) result);
          }
          return method.getName().matches("prepareStatement|executeQuery|getMetaData")
              ? rounding(result, method.getReturnType())
              : result;
        });
  }
}
