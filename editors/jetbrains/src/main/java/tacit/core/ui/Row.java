package tacit.core.ui;

import java.awt.Component;
import java.awt.Dimension;
import java.util.Map;
import javax.swing.JPanel;

/** Buttons side by side, which go on to another line where a tool window is narrow. */
@SuppressWarnings("serial")
public final class Row extends JPanel implements Wrapping {
  private static final int SPACING = 4;

  public Row(Component... parts) {
    super(null);
    setOpaque(false);
    for (Component part : parts) {
      add(part);
    }
  }

  /** Replaces what is there with a button for each title. */
  public void show(Map<String, Runnable> buttons) {
    removeAll();
    buttons.forEach((title, action) -> add(Controls.button(title, action)));
    revalidate();
    repaint();
  }

  @Override
  public int heightFor(int width) {
    return arrange(width, false);
  }

  @Override
  public void doLayout() {
    arrange(getWidth(), true);
  }

  private int arrange(int width, boolean isMoving) {
    int lineHeight = 0;
    for (Component part : getComponents()) {
      lineHeight = Math.max(lineHeight, part.isVisible() ? part.getPreferredSize().height : 0);
    }
    int left = 0;
    int top = 0;
    for (Component part : getComponents()) {
      if (!part.isVisible()) {
        continue;
      }
      Dimension size = part.getPreferredSize();
      if (left > 0 && left + size.width > width) {
        left = 0;
        top += lineHeight + SPACING;
      }
      if (isMoving) {
        part.setBounds(left, top, Math.min(size.width, width), lineHeight);
      }
      left += size.width + SPACING;
    }
    return top + lineHeight;
  }
}
