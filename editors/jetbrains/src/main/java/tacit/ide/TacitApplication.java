package tacit.ide;

import com.intellij.ide.util.PropertiesComponent;
import com.intellij.openapi.application.ApplicationManager;
import com.intellij.openapi.application.PathManager;
import com.intellij.util.EnvironmentUtil;
import java.nio.file.Path;
import tacit.core.setup.Installation;
import tacit.core.setup.Preferences;

/** The IDE's service. Its properties are the IDE's own, which no project's files can reach. */
public final class TacitApplication implements Preferences.Store {
  private static final String PATH = "tacit.path";
  private static final String PAUSED = "tacit.pauseLearning";

  final Installation installation = new Installation(
      Path.of(PathManager.getSystemPath(), "tacit", "environment"),
      this,
      EnvironmentUtil::getEnvironmentMap);

  static TacitApplication get() {
    return ApplicationManager.getApplication().getService(TacitApplication.class);
  }

  @Override
  public Preferences load() {
    var properties = PropertiesComponent.getInstance();
    return new Preferences(properties.getValue(PATH, ""), properties.getBoolean(PAUSED));
  }

  @Override
  public void save(Preferences preferences) {
    var properties = PropertiesComponent.getInstance();
    properties.setValue(PATH, preferences.path());
    properties.setValue(PAUSED, preferences.isLearningPaused());
  }
}
