package tacit.core.setup;

/**
 * The IDE's own two settings. They are kept with the IDE and never with a project, whose files must
 * not choose what runs. The model's address and key belong to {@code tacit setup}.
 */
public record Preferences(String path, boolean isLearningPaused) {
  /** On any thread. */
  public interface Store {
    Preferences load();

    void save(Preferences preferences);
  }
}
