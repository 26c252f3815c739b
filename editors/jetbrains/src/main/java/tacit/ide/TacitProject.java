package tacit.ide;

import com.intellij.notification.Notification;
import com.intellij.notification.NotificationAction;
import com.intellij.notification.NotificationType;
import com.intellij.openapi.Disposable;
import com.intellij.openapi.application.ApplicationManager;
import com.intellij.openapi.editor.Editor;
import com.intellij.openapi.fileEditor.FileEditorManager;
import com.intellij.openapi.ide.CopyPasteManager;
import com.intellij.openapi.options.ShowSettingsUtil;
import com.intellij.openapi.project.Project;
import com.intellij.openapi.wm.ToolWindow;
import com.intellij.openapi.wm.ToolWindowManager;
import com.intellij.ui.content.Content;
import com.redhat.devtools.lsp4ij.LanguageServerManager;
import java.awt.datatransfer.StringSelection;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javax.swing.JComponent;
import tacit.core.Assistant;
import tacit.core.Ide;
import tacit.core.Place;
import tacit.core.lsp.Connection;

/** The project's service: it holds the Assistant, and is the IDE that the Assistant sees. */
public final class TacitProject implements Ide, Disposable {
  private static final String SERVER_ID = "tacit";
  private static final String TOOL_WINDOW_ID = "Tacit";
  private static final String NOTIFICATION_GROUP_ID = "Tacit";

  final Assistant assistant;
  /** LSP4IJ starts a process and then asks for a launcher, and does not say which it is for. */
  volatile Connection launched;

  private final Project project;

  public TacitProject(Project project) {
    this.project = project;
    assistant = new Assistant(this, TacitApplication.get().installation);
  }

  static TacitProject of(Project project) {
    return project.getService(TacitProject.class);
  }

  @Override
  public void later(Runnable work) {
    ApplicationManager.getApplication().invokeLater(work, project.getDisposed());
  }

  @Override
  public void startServer() {
    var options = new LanguageServerManager.StartOptions().setForceStart(true);
    inBackground(() -> LanguageServerManager.getInstance(project).start(SERVER_ID, options));
  }

  @Override
  public void stopServer() {
    var options = new LanguageServerManager.StopOptions().setWillDisable(false);
    inBackground(() -> LanguageServerManager.getInstance(project).stop(SERVER_ID, options));
  }

  @Override
  public String projectUri() {
    String home = System.getProperty("user.home");
    return Path.of(Objects.requireNonNullElse(project.getBasePath(), home)).toUri().toString();
  }

  @Override
  public Optional<Place> place() {
    return Optional.ofNullable(editor()).flatMap(editor -> Documents.placeIn(project, editor));
  }

  @Override
  public Optional<String> text(String uri) {
    return Documents.text(uri);
  }

  @Override
  public boolean isUnsaved(String uri) {
    return Documents.isUnsaved(uri);
  }

  @Override
  public void edit(List<FileEdit> edits, List<Move> moves) {
    Documents.edit(project, edits, moves);
  }

  @Override
  public void open(String uri) {
    Documents.file(uri)
        .ifPresent(file -> FileEditorManager.getInstance(project).openFile(file, true));
  }

  @Override
  public void copy(String text) {
    CopyPasteManager.getInstance().setContents(new StringSelection(text));
  }

  @Override
  public Popup showPopup(JComponent content, JComponent focus, Runnable onClose) {
    return new CaretPopup(editor(), content, focus, onClose);
  }

  @Override
  public Diff showDiff(String title, JComponent controls, JComponent focus, Runnable onClose) {
    return new ReviewDialog(project, title, controls, focus, onClose).open();
  }

  @Override
  public void showTab(String title, JComponent focus) {
    ToolWindow window = ToolWindowManager.getInstance(project).getToolWindow(TOOL_WINDOW_ID);
    Content tab = window.getContentManager().findContent(title);
    tab.setPreferredFocusableComponent(focus);
    window.getContentManager().setSelectedContent(tab);
    window.activate(null);
  }

  @Override
  public void showSettings() {
    ShowSettingsUtil.getInstance().showSettingsDialog(project, SettingsPage.class);
  }

  @Override
  public void show(
      boolean isProblem, String html, Map<String, Runnable> buttons, Runnable onClose) {
    var type = isProblem ? NotificationType.WARNING : NotificationType.INFORMATION;
    var notification = new Notification(NOTIFICATION_GROUP_ID, "Tacit", html, type);
    buttons.forEach((title, action) ->
        notification.addAction(NotificationAction.createSimple(title, () -> {
          action.run();
          notification.expire();
        })));
    notification.whenExpired(onClose).notify(project);
  }

  @Override
  public void dispose() {
    assistant.close();
  }

  private Editor editor() {
    return FileEditorManager.getInstance(project).getSelectedTextEditor();
  }

  /** LSP4IJ starts and stops a server under a lock that its other threads hold too. */
  private static void inBackground(Runnable work) {
    ApplicationManager.getApplication().executeOnPooledThread(work);
  }
}
