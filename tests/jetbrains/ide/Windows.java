import java.awt.Color;
import java.awt.Component;
import java.awt.Container;
import java.awt.Font;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import javax.swing.*;
import javax.swing.plaf.ColorUIResource;
import javax.swing.plaf.FontUIResource;
import javax.swing.plaf.metal.DefaultMetalTheme;
import javax.swing.plaf.metal.MetalLookAndFeel;
import javax.swing.text.JTextComponent;

/** Real windows, by name, in which a test finds things as a user does: by what they say. */
final class Windows {
  private record Open(JFrame frame, Runnable onClose) {}

  private final Map<String, Open> open = new LinkedHashMap<>();

  JFrame open(String name, JComponent content, Runnable onClose) {
    close(name);
    var frame = new JFrame(name);
    frame.setUndecorated(true);
    frame.add(content);
    frame.pack();
    frame.setVisible(true);
    open.put(name, new Open(frame, onClose));
    return frame;
  }

  void close(String name) {
    Open window = open.remove(name);
    if (window != null) {
      window.frame().dispose();
      window.onClose().run();
    }
  }

  List<String> names() {
    return List.copyOf(open.keySet());
  }

  /** A line for each text, and "[Title]" for each button that can be pressed. */
  String read(String name) {
    var lines = new ArrayList<String>();
    for (Component part : parts(name).toList()) {
      if (part.getClass().getName().equals("tacit.core.ui.Text")) {
        lines.add(((JTextComponent) part).getText());
      } else if (part instanceof AbstractButton button && button.isEnabled()) {
        lines.add(button.getText().isEmpty() ? "" : "[" + button.getText() + "]");
      }
    }
    lines.removeIf(String::isEmpty);
    return String.join("\n", lines);
  }

  /** Whether Swing has taken any text in the window for HTML. */
  boolean drawsHtml(String name) {
    return parts(name).anyMatch(part ->
        part instanceof JComponent swing && swing.getClientProperty("html") != null
            || part instanceof JEditorPane pane && pane.getContentType().contains("html"));
  }

  void click(String name, String title) {
    parts(name)
        .filter(part -> part instanceof AbstractButton button
            && button.isEnabled() && title.equals(button.getText()))
        .map(AbstractButton.class::cast)
        .findFirst().orElseThrow().doClick(0);
  }

  JTextComponent field(String name, String label) {
    return parts(name)
        .filter(part -> part instanceof JTextComponent
            && label.equals(part.getAccessibleContext().getAccessibleName()))
        .map(JTextComponent.class::cast)
        .findFirst().orElseThrow();
  }

  void pressEnter(String name, String label) {
    JTextComponent field = field(name, label);
    if (field instanceof JTextField line) {
      line.postActionEvent();
    } else {
      field.getActionForKeyStroke(KeyStroke.getKeyStroke("ENTER")).actionPerformed(null);
    }
  }

  /** What has less room than it needs or reaches outside its panel, and any wrong scroll bar. */
  List<String> cutOff(String name) {
    Stream<String> bars = parts(name)
        .filter(part -> part instanceof JScrollPane pane && pane.getVerticalScrollBar().isVisible()
            != pane.getViewport().getView().getHeight() > pane.getViewport().getHeight())
        .map(part -> "a scroll bar");
    Stream<String> words = parts(name)
        .filter(part -> part instanceof JTextPane text && !text.getText().isEmpty()
            || part instanceof JButton button && !button.getText().isEmpty())
        .filter(part -> part.getHeight() < part.getPreferredSize().height
            || part.getY() + part.getHeight() > part.getParent().getHeight()
            || part.getX() + part.getWidth() > part.getParent().getWidth())
        .map(part -> part instanceof JButton button ? button.getText() : ((JTextPane) part).getText());
    return Stream.concat(bars, words).toList();
  }

  boolean isScrolledToTheEnd(String name) {
    JViewport port = parts(name).filter(JViewport.class::isInstance)
        .map(JViewport.class::cast).findFirst().orElseThrow();
    int top = port.getViewPosition().y;
    return top > 0 && top + port.getHeight() == port.getView().getHeight();
  }

  void resize(String name, int width, int height) {
    JFrame frame = open.get(name).frame();
    frame.setSize(width, height);
    frame.validate();
  }

  void draw(String name, String file) throws IOException {
    Container content = open.get(name).frame().getContentPane();
    var image = new BufferedImage(content.getWidth(), content.getHeight(), BufferedImage.TYPE_INT_RGB);
    content.paint(image.getGraphics());
    ImageIO.write(image, "png", new File(file));
  }

  /** Swing's own look, flattened, with colours near those of the IDE's light and dark themes. */
  void useTheme(boolean isDark) throws UnsupportedLookAndFeelException {
    var ground = new ColorUIResource(new Color(isDark ? 0x2B2D30 : 0xF7F8FA));
    var field = new ColorUIResource(new Color(isDark ? 0x1E1F22 : 0xFFFFFF));
    var line = new ColorUIResource(new Color(isDark ? 0x5A5D63 : 0xB4B8BF));
    var ink = new ColorUIResource(new Color(isDark ? 0xDFE1E5 : 0x000000));
    var font = new FontUIResource(Font.SANS_SERIF, Font.PLAIN, 13);
    MetalLookAndFeel.setCurrentTheme(new DefaultMetalTheme() {
      @Override protected ColorUIResource getPrimary1() { return line; }
      @Override protected ColorUIResource getPrimary2() { return line; }
      @Override protected ColorUIResource getPrimary3() { return line; }
      @Override protected ColorUIResource getSecondary1() { return line; }
      @Override protected ColorUIResource getSecondary2() { return line; }
      @Override protected ColorUIResource getSecondary3() { return ground; }
      @Override protected ColorUIResource getWhite() { return field; }
      @Override protected ColorUIResource getBlack() { return ink; }
      @Override public FontUIResource getControlTextFont() { return font; }
      @Override public FontUIResource getUserTextFont() { return font; }
    });
    UIManager.setLookAndFeel(new MetalLookAndFeel());
    open.values().forEach(each -> SwingUtilities.updateComponentTreeUI(each.frame()));
  }

  private Stream<Component> parts(String name) {
    return open.containsKey(name) ? within(open.get(name).frame().getContentPane()) : Stream.of();
  }

  private static Stream<Component> within(Component component) {
    if (!component.isVisible()) {
      return Stream.of();
    }
    Component[] children = component instanceof Container parent ? parent.getComponents() : new Component[0];
    return Stream.concat(Stream.of(component), Stream.of(children).flatMap(Windows::within));
  }
}
