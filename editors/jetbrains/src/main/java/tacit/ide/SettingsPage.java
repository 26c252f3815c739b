package tacit.ide;

import com.intellij.openapi.options.Configurable;
import com.intellij.openapi.project.Project;
import javax.swing.JComponent;
import tacit.core.setup.SettingsPanel;

/** A project's page, to show what that project's server says. It stores nothing in the project. */
public final class SettingsPage implements Configurable {
  private final Project project;
  private SettingsPanel panel;

  public SettingsPage(Project project) {
    this.project = project;
  }

  @Override
  public String getDisplayName() {
    return "Tacit";
  }

  @Override
  public JComponent createComponent() {
    panel = TacitProject.of(project).assistant.newSettingsPanel();
    return panel.component();
  }

  @Override
  public boolean isModified() {
    return panel != null && panel.isModified();
  }

  @Override
  public void apply() {
    panel.apply();
  }

  @Override
  public void reset() {
    panel.reset();
  }
}
