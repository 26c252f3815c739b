package tacit.ide;

import com.intellij.openapi.editor.Editor;
import com.intellij.openapi.ui.popup.JBPopup;
import com.intellij.openapi.ui.popup.JBPopupFactory;
import com.intellij.openapi.ui.popup.JBPopupListener;
import com.intellij.openapi.ui.popup.LightweightWindowEvent;
import javax.swing.JComponent;
import tacit.core.Ide;

/** It survives a click elsewhere, so that the user can go on working while the model writes. */
final class CaretPopup implements Ide.Popup {
  private final JComponent content;
  private final JBPopup popup;

  CaretPopup(Editor editor, JComponent content, JComponent focus, Runnable onClose) {
    this.content = content;
    popup = JBPopupFactory.getInstance()
        .createComponentPopupBuilder(content, focus)
        .setTitle("Tacit")
        .setRequestFocus(true)
        .setMovable(true)
        .setCancelOnClickOutside(false)
        .setCancelOnWindowDeactivation(false)
        .createPopup();
    popup.addListener(new JBPopupListener() {
      @Override
      public void onClosed(LightweightWindowEvent event) {
        onClose.run();
      }
    });
    popup.showInBestPositionFor(editor);
  }

  @Override
  public boolean hasFocus() {
    return popup.isFocused();
  }

  @Override
  public void fitContent() {
    if (!popup.isDisposed() && content.getPreferredSize().height != content.getHeight()) {
      popup.pack(false, true);
    }
  }

  @Override
  public void close() {
    popup.cancel();
  }
}
