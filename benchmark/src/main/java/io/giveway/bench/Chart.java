package io.giveway.bench;

import java.util.List;
import java.util.stream.Collectors;

/** Batch time over time, as SVG. */
final class Chart {
  private static final List<String> COLOURS =
      List.of(
          "#0b7a3b", "#5cb85c", "#17a2b8", "#8bbf9f", "#777777", "#d62728", "#ff7f0e", "#8c564b",
          "#1f4fb4", "#9467bd", "#004d26", "#7fa6f0", "#d4a6e8");

  private Chart() {}

  static String of(List<Result> results) {
    double width = 60 * Math.ceil(results.stream().mapToDouble(Result::total).max().orElse(1) / 60);
    double height =
        5
            * Math.ceil(
                results.stream()
                        .flatMap(run -> run.batches().stream())
                        .mapToDouble(Result.Batch::time)
                        .max()
                        .orElse(1)
                    / 5);
    StringBuilder svg =
        new StringBuilder(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 880 400' font-family='sans-serif' font-size='13'>\n<rect width='880' height='400' fill='white'/>\n");
    svg.append(label(10, 20, "black", "batch time, s"))
        .append(label(300, 392, "black", "time since the start, s"));
    for (int tick = 0; tick <= 5; tick++) {
      int y = 350 - 62 * tick;
      svg.append("<path d='M50 %dH670' stroke='#dddddd'/>\n".formatted(y))
          .append(label(20, y + 4, "black", String.valueOf(Math.round(height * tick / 5))))
          .append(
              label(44 + 124 * tick, 370, "black", String.valueOf(Math.round(width * tick / 5))));
    }
    for (int i = 0; i < results.size(); i++) {
      Result run = results.get(i);
      String colour = COLOURS.get(run.contender().compareTo(Contender.GIVEWAY));
      String points =
          run.batches().stream()
              .map(
                  batch ->
                      Math.round(50 + 620 * (batch.start() + batch.time()) / width)
                          + ","
                          + Math.round(350 - 310 * batch.time() / height))
              .collect(Collectors.joining(" "));
      svg.append(
              "<polyline points='%s' fill='none' stroke='%s' stroke-width='2'/>\n"
                  .formatted(points, colour))
          .append(label(690, 50 + 22 * i, colour, run.contender().label()));
    }
    return svg.append("</svg>\n").toString();
  }

  private static String label(int x, int y, String colour, String text) {
    return "<text x='%d' y='%d' fill='%s'>%s</text>\n".formatted(x, y, colour, text);
  }
}
