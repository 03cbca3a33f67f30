package dev.rtb.benchmarks;

import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The results, as Markdown. A verdict rests on the median, before rounding. */
final class Table {
  private static final Logger log = LoggerFactory.getLogger(Table.class);

  private final List<String> rows = new ArrayList<>();

  void atMost(String what, String medians, Series figure, double limit) {
    add(what, medians, figure, "≤ " + figure.format(limit), verdict(figure.median() <= limit));
  }

  void atLeast(String what, String medians, Series figure, double limit) {
    add(what, medians, figure, "≥ " + figure.format(limit), verdict(figure.median() >= limit));
  }

  /** Adds a figure that has no target. */
  void note(String what, String medians, Series figure) {
    add(what, medians, figure, "", "");
  }

  void failed(String scenario) {
    rows.add("| " + scenario + " | | | | | **failed to run** |");
  }

  private static String verdict(boolean met) {
    return met ? "met" : "**missed**";
  }

  private void add(String what, String medians, Series figure, String target, String verdict) {
    String row =
        "| %s | %s | %s | %s | %s | %s |"
            .formatted(what, medians, figure, figure.spread(), target, verdict);
    log.info(row);
    rows.add(row);
  }

  @Override
  public String toString() {
    return "| Measure | Medians | Figure | Range | Target | Result |\n|---|---|--:|--:|--:|---|\n"
        + String.join("\n", rows);
  }
}
