package dev.rtb.benchmarks;

import com.google.common.math.Quantiles;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** One quantity, measured once a round. */
final class Series {
  private final String unit;
  private final List<Double> values = new ArrayList<>();

  Series(String unit) {
    this.unit = unit;
  }

  void add(double value) {
    values.add(value);
  }

  double median() {
    return Quantiles.median().compute(values);
  }

  /** Divides round by round, so that a drift of the machine cancels out. */
  Series over(Series other) {
    var ratios = new Series("×");
    for (int i = 0; i < values.size(); i++) {
      ratios.add(values.get(i) / other.values.get(i));
    }
    return ratios;
  }

  /** Divides by the other's median, for rounds that could not alternate. */
  Series overMedianOf(Series other) {
    var ratios = new Series("×");
    values.forEach(value -> ratios.add(value / other.median()));
    return ratios;
  }

  String spread() {
    return values.size() == 1
        ? "one run"
        : digits(Collections.min(values)) + "–" + digits(Collections.max(values));
  }

  String format(double value) {
    return digits(value) + unit;
  }

  @Override
  public String toString() {
    return format(median());
  }

  private static String digits(double value) {
    return BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }
}
