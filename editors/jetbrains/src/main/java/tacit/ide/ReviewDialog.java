package tacit.ide;

import com.intellij.diff.DiffContentFactory;
import com.intellij.diff.DiffManager;
import com.intellij.diff.DiffRequestPanel;
import com.intellij.diff.contents.DocumentContent;
import com.intellij.diff.requests.SimpleDiffRequest;
import com.intellij.openapi.fileTypes.FileType;
import com.intellij.openapi.fileTypes.FileTypeManager;
import com.intellij.openapi.project.Project;
import com.intellij.openapi.ui.DialogWrapper;
import java.awt.Dimension;
import javax.swing.JComponent;
import tacit.core.Ide;

/** The IDE's diff viewer over copies of the text, so that no save can write a suggestion. */
final class ReviewDialog extends DialogWrapper {
  private static final Dimension FIRST_SIZE = new Dimension(1000, 480);

  private final Project project;
  private final JComponent controls;
  private final JComponent focus;
  private final Runnable onClose;
  private final DiffRequestPanel viewer;
  private DocumentContent right;

  ReviewDialog(
      Project project, String title, JComponent controls, JComponent focus, Runnable onClose) {
    super(project, true, IdeModalityType.MODELESS);
    this.project = project;
    this.controls = controls;
    this.focus = focus;
    this.onClose = onClose;
    viewer = DiffManager.getInstance().createRequestPanel(project, getDisposable(), getWindow());
    viewer.getComponent().setPreferredSize(FIRST_SIZE);
    setTitle(title);
    init();
  }

  Ide.Diff open() {
    show();
    return new Ide.Diff() {
      @Override
      public void compare(String fileName, String before, String after) {
        FileType type = FileTypeManager.getInstance().getFileTypeByFileName(fileName);
        DocumentContent left = DiffContentFactory.getInstance().create(project, before, type);
        right = DiffContentFactory.getInstance().createEditable(project, after, type);
        viewer.setRequest(new SimpleDiffRequest(fileName, left, right, "Yours", "Tacit's"));
      }

      @Override
      public String rightSide() {
        return right.getDocument().getText();
      }

      @Override
      public void raise() {
        getWindow().toFront();
        focus.requestFocus();
      }

      @Override
      public void close() {
        ReviewDialog.this.close(CANCEL_EXIT_CODE);
      }
    };
  }

  @Override
  protected JComponent createCenterPanel() {
    return viewer.getComponent();
  }

  @Override
  protected JComponent createSouthPanel() {
    return controls;
  }

  @Override
  public JComponent getPreferredFocusedComponent() {
    return focus;
  }

  @Override
  protected String getDimensionServiceKey() {
    return "Tacit.Review";
  }

  @Override
  protected void dispose() {
    super.dispose();
    onClose.run();
  }
}
