package dev.rtb.samples.reconciler;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.gson.stream.JsonWriter;
import dev.rtb.reconciler.Report;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;

/** The forms of the report that {@code --once} prints. */
enum Output {
  TABLE {
    @Override
    void print(Report report, boolean dryRun, PrintWriter out) {
      var rows = new ArrayList<List<String>>();
      rows.add(List.of("INSTANCE", "RUNTIME", "SHOOT", "OUTCOME", "KEYS", "REASON"));
      for (Report.Entry entry : report.entries()) {
        String outcome = entry.outcome().toString();
        String keys = String.join(",", entry.differingKeys());
        rows.add(List.of(entry.id(), entry.runtime(), shoot(entry), outcome, keys, entry.reason()));
      }
      if (!report.entries().isEmpty()) {
        align(rows, out);
      }
      String hint = " (dry run; set " + Variables.PREFIX + "DRY_RUN=false to write)";
      out.println(report + (dryRun && report.sourceFailure().isEmpty() ? hint : ""));
    }
  },

  JSON {
    @Override
    void print(Report report, boolean dryRun, PrintWriter out) throws IOException {
      var json = new JsonWriter(out);
      json.setIndent("  ");
      json.beginObject().name("ok").value(report.ok()).name("dryRun").value(dryRun);
      json.name("error").value(report.sourceFailure().orElse(null));
      json.name("summary").beginObject();
      for (Report.Outcome outcome : Report.Outcome.values()) {
        json.name(outcome.toString()).value(report.count(outcome));
      }
      json.endObject().name("runtimes").beginArray();
      for (Report.Entry entry : report.entries()) {
        json.beginObject().name("instance").value(entry.id());
        json.name("runtime").value(entry.runtime()).name("shoot").value(shoot(entry));
        json.name("outcome").value(entry.outcome().toString()).name("reason").value(entry.reason());
        json.name("keys").beginArray();
        for (String key : entry.differingKeys()) {
          json.value(key);
        }
        json.endArray().endObject();
      }
      json.endArray().endObject();
      out.println();
    }
  };

  abstract void print(Report report, boolean dryRun, PrintWriter out) throws IOException;

  private static String shoot(Report.Entry entry) {
    return entry.details().getOrDefault(BtpManagerSecrets.SHOOT, "");
  }

  private static void align(List<List<String>> rows, PrintWriter out) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], row.get(i).length());
      }
    }
    for (List<String> row : rows) {
      var line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        line.append(Strings.padEnd(row.get(i).isEmpty() ? "-" : row.get(i), widths[i] + 2, ' '));
      }
      // A runtime's server wrote some of the reasons, and must not be able to steer the terminal.
      out.println(CharMatcher.javaIsoControl().replaceFrom(line, '?').stripTrailing());
    }
  }
}
