package tacit.core.ui;

import java.awt.Dimension;
import javax.swing.JButton;
import javax.swing.JPanel;

/** Wrapped text, with a button at its end. */
@SuppressWarnings("serial")
public final class Line extends JPanel implements Wrapping {
  private static final int SPACING = 4;

  private final Text text;
  private final JButton button;

  public Line(Text text, JButton button) {
    super(null);
    this.text = text;
    this.button = button;
    setOpaque(false);
    add(text);
    add(button);
  }

  @Override
  public int heightFor(int width) {
    return Math.max(text.heightFor(roomIn(width)), button.getPreferredSize().height);
  }

  @Override
  public void doLayout() {
    int room = roomIn(getWidth());
    int height = text.heightFor(room);
    Dimension size = button.getPreferredSize();
    text.setBounds(0, Math.max(0, (size.height - height) / 2), room, height);
    button.setBounds(room + SPACING, 0, size.width, size.height);
  }

  private int roomIn(int width) {
    return Math.max(1, width - button.getPreferredSize().width - SPACING);
  }
}
