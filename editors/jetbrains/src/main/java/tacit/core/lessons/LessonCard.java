package tacit.core.lessons;

import java.util.function.Consumer;
import javax.swing.JButton;
import javax.swing.JComponent;
import tacit.core.ui.Card;
import tacit.core.ui.Column;
import tacit.core.ui.Controls;
import tacit.core.ui.Row;
import tacit.core.ui.Text;

/** One lesson in full, with its evidence and what can be done to it. */
final class LessonCard {
  private final Lesson lesson;
  private final Consumer<String> act;
  private final Column evidence = new Column(4);
  private final Column question = new Column(4);
  private final Row buttons = new Row();
  private final Card card = new Card(Card.GREY);

  /** {@code act} takes an {@code action} of {@code tacit.lessons}. */
  LessonCard(Lesson lesson, Consumer<String> act) {
    this.lesson = lesson;
    this.act = act;
    addEvidence();
    switch (lesson.state()) {
      case "proposed" -> offer("Approve", "approve");
      case "muted" -> offer("Unmute", "unmute");
      default -> {}
    }
    if (!lesson.state().equals("muted")) {
      offer("Mute", "mute");
    }
    if (lesson.state().equals("active") && !lesson.kind().equals("example")) {
      offer("Share", "share");
    }
    buttons.add(Controls.button("Forget…", () -> setAsking(true)));
    question.addAll(
        Text.plain("Delete this lesson, and the observations behind it, for good?"),
        new Row(
            Controls.button("Forget", () -> act.accept("forget")),
            Controls.button("Cancel", () -> setAsking(false))));
    setAsking(false);
    card.addAll(
        lesson.isCode() ? Text.code(lesson.text()) : Text.plain(lesson.text()),
        Text.quiet(lesson.record()),
        Text.quiet(String.join("\n", lesson.limits())),
        evidence,
        buttons,
        question);
  }

  JComponent component() {
    return card;
  }

  private void addEvidence() {
    if (lesson.evidence().isEmpty()) {
      return;
    }
    evidence.setVisible(false);
    for (Lesson.Evidence each : lesson.evidence()) {
      evidence.addAll(
          Text.quiet(each.path() + ", " + each.time().split("T")[0]),
          new Card(Card.RED).addAll(Text.code(marked("- ", each.before()))),
          new Card(Card.GREEN).addAll(Text.code(marked("+ ", each.after()))));
    }
    JButton toggle = Controls.button("Evidence", () -> evidence.setVisible(!evidence.isVisible()));
    buttons.add(toggle);
  }

  /** Colour alone would not tell everyone which is before and which after. */
  private static String marked(String mark, String code) {
    return mark + code.stripTrailing().stripIndent().replace("\n", "\n" + mark);
  }

  private void offer(String title, String action) {
    buttons.add(Controls.button(title, () -> act.accept(action)));
  }

  private void setAsking(boolean isAsking) {
    buttons.setVisible(!isAsking);
    question.setVisible(isAsking);
  }
}
