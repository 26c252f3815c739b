package tacit.core.review;

import java.awt.event.KeyEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.swing.JButton;
import javax.swing.JComponent;
import javax.swing.JTextField;
import tacit.core.Failure;
import tacit.core.lsp.Suggestion;
import tacit.core.ui.Card;
import tacit.core.ui.Column;
import tacit.core.ui.Controls;
import tacit.core.ui.Row;
import tacit.core.ui.Text;

/** Below the diff: the warnings, the lessons that wrote part of it, and the decisions. */
final class ReviewPanel {
  private final Review review;
  private final Column remarks = new Column(6);
  private final JTextField words =
      Controls.field("Refinement", "What should be different, or why you reject it");
  private final Text state = Text.plain("");
  private final Row remedies = new Row();
  private final JButton stop;
  private final List<JButton> decisions;
  private final List<JButton> lessonButtons = new ArrayList<>();
  private final Column panel = new Column(6).padded(8);

  ReviewPanel(Review review) {
    this.review = review;
    JButton accept = Controls.button("Accept", review::accept);
    JButton reject = Controls.button("Reject", () -> review.reject(words.getText().strip()));
    JButton refine = Controls.button("Refine", this::refine);
    accept.setMnemonic(KeyEvent.VK_A);
    reject.setMnemonic(KeyEvent.VK_J);
    refine.setMnemonic(KeyEvent.VK_R);
    // Not a key binding: the IDE removes those when the dialog closes, and it may open again.
    words.addActionListener(event -> refine());
    decisions = List.of(accept, reject, refine);
    stop = Controls.button("Stop", review::stop);
    panel.addAll(remarks, words, new Row(accept, reject, refine, stop), state, remedies);
  }

  JComponent component() {
    return panel;
  }

  JComponent focus() {
    return words;
  }

  void show(Proposal proposal) {
    remarks.removeAll();
    lessonButtons.clear();
    for (String warning : proposal.suggestion().warnings()) {
      remarks.addAll(new Card(Card.RED).addAll(Text.plain(warning)));
    }
    for (Suggestion.Influence lesson : proposal.suggestion().rewrites()) {
      remarks.addAll(card(lesson, proposal.targetStart()));
    }
    words.setText("");
    state.show("");
    enable(true, false);
  }

  void show(Failure failure, Map<String, Runnable> buttons) {
    state.show(failure);
    enable(true, false);
    remedies.show(buttons);
  }

  void showBusy(String doing, boolean canStop) {
    state.show(doing);
    enable(false, canStop);
  }

  void showOver(String why) {
    state.show(new Failure("over", why));
    enable(false, false);
  }

  void report(String progress) {
    state.show(progress + "…");
  }

  private void refine() {
    review.refine(words.getText().strip());
  }

  private JComponent card(Suggestion.Influence lesson, int targetStart) {
    String lines = lesson.lines().stream()
        .map(line -> String.valueOf(targetStart + line + 1))
        .collect(Collectors.joining(", "));
    String heading = lesson.lines().size() == 1
        ? "Line " + lines + " follows your lesson"
        : "Lines " + lines + " follow your lesson";
    var choices = new Row(
        without(lesson, "Not This Time", "skip"),
        without(lesson, "Not in This Folder", "exclude"),
        without(lesson, "Never", "mute"));
    return new Card(Card.BLUE).addAll(Text.quiet(heading), Text.code(lesson.text()), choices);
  }

  private JButton without(Suggestion.Influence lesson, String title, String action) {
    JButton button = Controls.button(title, () -> review.doWithout(lesson.id(), action));
    lessonButtons.add(button);
    return button;
  }

  private void enable(boolean canDecide, boolean canStop) {
    decisions.forEach(button -> button.setEnabled(canDecide));
    lessonButtons.forEach(button -> button.setEnabled(canDecide));
    words.setEditable(canDecide);
    stop.setVisible(canStop);
    remedies.show(Map.of());
  }
}
