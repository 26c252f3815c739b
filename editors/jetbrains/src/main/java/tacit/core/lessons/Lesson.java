package tacit.core.lessons;

import java.util.List;

/** As docs/lsp.md describes it. */
record Lesson(
    String id,
    String kind,
    String text,
    String language,
    String state,
    String origin,
    List<String> limits,
    int count,
    List<Evidence> evidence,
    int kept,
    int changed) {
  record Evidence(String path, String time, String before, String after) {}

  /** As in "active python rewrite from 2 corrections, kept 3 of 4". */
  String record() {
    String what = (state + " " + language).strip() + " " + kind;
    String source =
        origin.equals("corrections") ? count + " correction" + (count == 1 ? "" : "s") : origin;
    String rate = kept + changed == 0 ? "" : ", kept " + kept + " of " + (kept + changed);
    return what + " from " + source + rate;
  }

  boolean isCode() {
    return kind.equals("rewrite") || kind.equals("example");
  }
}
