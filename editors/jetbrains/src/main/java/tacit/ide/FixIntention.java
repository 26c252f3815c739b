package tacit.ide;

import com.intellij.codeInsight.intention.IntentionAction;
import com.intellij.openapi.editor.Editor;
import com.intellij.openapi.project.Project;
import com.intellij.psi.PsiFile;
import tacit.core.Action;

/** The server cannot offer this itself, since LSP4IJ does not tell it of the IDE's inspections. */
public final class FixIntention implements IntentionAction {
  @Override
  public String getText() {
    return "Fix with Tacit";
  }

  @Override
  public String getFamilyName() {
    return getText();
  }

  @Override
  public boolean isAvailable(Project project, Editor editor, PsiFile file) {
    return editor != null
        && Documents.localFile(editor) != null
        && !Documents.problemsIn(project, editor).isEmpty();
  }

  @Override
  public void invoke(Project project, Editor editor, PsiFile file) {
    TacitProject tacit = TacitProject.of(project);
    tacit.later(() -> tacit.assistant.perform(Action.FIX));
  }

  @Override
  public boolean startInWriteAction() {
    return false;
  }
}
