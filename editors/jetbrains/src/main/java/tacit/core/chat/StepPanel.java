package tacit.core.chat;

import java.awt.Component;
import javax.swing.JButton;
import javax.swing.JComponent;
import tacit.core.lsp.Step;
import tacit.core.ui.Card;
import tacit.core.ui.Column;
import tacit.core.ui.Controls;
import tacit.core.ui.Line;
import tacit.core.ui.Text;

/** One of the agent's steps, with what the tool gave back a click away. */
final class StepPanel {
  private final Text title = Text.quiet("");
  private final Text detail = Text.code("");
  private final Component card = new Card(Card.GREY).addAll(detail);
  private final JButton toggle = Controls.button("Show", this::toggle);
  private final Column panel = new Column(4);
  private Step step;

  StepPanel() {
    card.setVisible(false);
    panel.addAll(new Line(title, toggle), card);
  }

  JComponent component() {
    return panel;
  }

  /** A step that is still running when its turn is over was cut short. */
  void show(Step latest, boolean isTurnOver) {
    String mark = switch (latest.state()) {
      case "done" -> "✓";
      case "running" -> isTurnOver ? "✗" : "…";
      default -> "✗";
    };
    String heading = mark + " " + latest.title();
    if (!latest.equals(step) || !heading.equals(title.getText())) {
      step = latest;
      title.show(heading);
      toggle.setEnabled(step.detail() != null && !step.detail().isBlank());
    }
  }

  /** Swing lays out long text slowly, so it gets none that nobody reads. */
  private void toggle() {
    card.setVisible(!card.isVisible());
    detail.show(card.isVisible() ? step.detail().strip() : "");
    toggle.setText(card.isVisible() ? "Hide" : "Show");
  }
}
