package tacit.core.review;

import java.awt.event.KeyEvent;
import java.net.URI;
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
  private final JTextField words;
  private final Text state = Text.plain("");
  private final Row remedies = new Row();
  private final JButton stop;
  private final List<JButton> decisions;
  private final List<JButton> lessonButtons = new ArrayList<>();
  private final Column panel = new Column(6).padded(8);

  ReviewPanel(Review review) {
    this(review, true, "", "Accept", "Reject");
  }

  /** One of the agent's files, which is refined only with the others, in the chat. */
  ReviewPanel(Review review, Suggestion file, int place, int count) {
    this(
        review,
        false,
        "File " + place + " of " + count + ": " + deedOf(file),
        switch (file.kind()) {
          case "delete" -> "Delete the File";
          case "move" -> "Move the File";
          default -> "Accept";
        },
        file.kind().equals("delete") ? "Keep the File" : "Reject");
  }

  private ReviewPanel(Review review, boolean isAlone, String heading, String yes, String no) {
    this.review = review;
    words = isAlone
        ? Controls.field("Refinement", "What should be different, or why you reject it")
        : Controls.field("Reason", "Why you reject it, if you do");
    JButton accept = Controls.button(yes, review::accept);
    JButton reject = Controls.button(no, () -> review.reject(words.getText().strip()));
    JButton other =
        isAlone ? Controls.button("Refine", this::refine) : Controls.button("Skip", review::skip);
    accept.setMnemonic(KeyEvent.VK_A);
    reject.setMnemonic(KeyEvent.VK_J);
    other.setMnemonic(isAlone ? KeyEvent.VK_R : KeyEvent.VK_S);
    if (isAlone) {
      // Not a key binding: the IDE removes those when the dialog closes, and it may open again.
      words.addActionListener(event -> refine());
    }
    decisions = List.of(accept, reject, other);
    stop = Controls.button("Stop", review::stop);
    var buttons = new Row(accept, reject, other, stop);
    panel.addAll(Text.heading(heading), remarks, words, buttons, state, remedies);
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

  private static String deedOf(Suggestion file) {
    return switch (file.kind()) {
      case "create" -> "create " + file.name();
      case "delete" -> "delete " + file.name();
      case "move" -> "move " + file.name() + " to " + newNameOf(file);
      default -> "change " + file.name();
    };
  }

  /** From the root, as its old name is. */
  private static String newNameOf(Suggestion file) {
    String old = URI.create(file.uri()).getPath();
    String root = old.substring(0, Math.max(0, old.length() - file.name().length()));
    String path = URI.create(file.newUri()).getPath();
    return path.startsWith(root) ? path.substring(root.length()) : path;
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
