package tacit.core.ui;

import java.awt.BorderLayout;
import java.awt.Color;
import java.awt.Dimension;
import java.awt.FontMetrics;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.Insets;
import java.awt.RenderingHints;
import java.awt.event.ActionEvent;
import javax.swing.AbstractAction;
import javax.swing.JButton;
import javax.swing.JComponent;
import javax.swing.JLabel;
import javax.swing.JPanel;
import javax.swing.JTextArea;
import javax.swing.JTextField;
import javax.swing.KeyStroke;
import javax.swing.text.JTextComponent;

/** Plain Swing controls, which take the look of the IDE's theme. */
@SuppressWarnings("serial")
public final class Controls {
  private static final Color HINT = new Color(128, 128, 128);
  private static final int LABEL_COLUMNS = 6;

  private Controls() {}

  public static JButton button(String title, Runnable action) {
    var button = new JButton();
    button.putClientProperty("html.disable", true);
    button.setText(title);
    button.setOpaque(false);
    button.addActionListener(event -> action.run());
    return button;
  }

  /** {@code name} is for screen readers, and {@code hint} shows while it is empty. */
  public static JTextField field(String name, String hint) {
    var field = new JTextField() {
      @Override
      protected void paintComponent(Graphics graphics) {
        super.paintComponent(graphics);
        paintHint(this, graphics, hint);
      }
    };
    field.getAccessibleContext().setAccessibleName(name);
    return field;
  }

  /** A field of several lines, in which Enter sends and Shift+Enter starts a line. */
  public static JTextArea area(String name, String hint, Runnable onEnter) {
    var area = new JTextArea(3, 0) {
      @Override
      protected void paintComponent(Graphics graphics) {
        super.paintComponent(graphics);
        paintHint(this, graphics, hint);
      }
    };
    area.getAccessibleContext().setAccessibleName(name);
    area.setLineWrap(true);
    area.setWrapStyleWord(true);
    area.setMargin(new Insets(4, 4, 4, 4));
    area.setFont(new JTextField().getFont());
    onKey(area, "ENTER", onEnter);
    onKey(area, "shift ENTER", () -> area.replaceSelection("\n"));
    return area;
  }

  public static JComponent labelled(String title, JTextField field) {
    var label = new JLabel(title + ":");
    label.setLabelFor(field);
    int width = LABEL_COLUMNS * label.getFont().getSize();
    label.setPreferredSize(new Dimension(width, label.getPreferredSize().height));
    field.getAccessibleContext().setAccessibleName(title);
    var line = new JPanel(new BorderLayout());
    line.setOpaque(false);
    line.add(label, BorderLayout.LINE_START);
    line.add(field);
    return line;
  }

  private static void onKey(JComponent component, String key, Runnable action) {
    component.getInputMap().put(KeyStroke.getKeyStroke(key), key);
    component.getActionMap().put(key, new AbstractAction() {
      @Override
      public void actionPerformed(ActionEvent event) {
        action.run();
      }
    });
  }

  private static void paintHint(JTextComponent field, Graphics graphics, String hint) {
    if (field.getDocument().getLength() > 0) {
      return;
    }
    var canvas = (Graphics2D) graphics.create();
    canvas.setRenderingHint(
        RenderingHints.KEY_TEXT_ANTIALIASING, RenderingHints.VALUE_TEXT_ANTIALIAS_ON);
    canvas.setColor(HINT);
    FontMetrics metrics = canvas.getFontMetrics();
    Insets insets = field.getInsets();
    int centred = (field.getHeight() - metrics.getHeight()) / 2;
    int top = field instanceof JTextField ? centred : insets.top;
    canvas.drawString(hint, insets.left + 2, top + metrics.getAscent());
    canvas.dispose();
  }
}
