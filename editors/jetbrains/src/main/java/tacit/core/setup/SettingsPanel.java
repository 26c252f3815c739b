package tacit.core.setup;

import java.util.List;
import java.util.function.Function;
import javax.swing.JButton;
import javax.swing.JCheckBox;
import javax.swing.JComponent;
import javax.swing.JPasswordField;
import javax.swing.JTextField;
import javax.swing.SwingUtilities;
import tacit.core.Failure;
import tacit.core.Notices;
import tacit.core.lsp.Server;
import tacit.core.lsp.Status;
import tacit.core.ui.Column;
import tacit.core.ui.Controls;
import tacit.core.ui.Row;
import tacit.core.ui.Text;

/** The settings page. The model goes through {@code tacit setup}, into no setting of the IDE. */
public final class SettingsPanel {
  private record Entered(String address, String model, String key) {}

  private final Installation installation;
  private final Server server;
  private final Notices notices;

  private final JTextField address = Controls.field("Address", "localhost:8000");
  private final JTextField model = Controls.field("Model", "The server's first");
  private final JPasswordField key = new JPasswordField();
  private final JTextField path = Controls.field("Path", "The plugin's own, or else on PATH");
  private final JCheckBox paused = new JCheckBox("Pause learning");
  private final Text served = Text.quiet("");
  private final Text outcome = Text.plain("");
  private final JButton stop = Controls.button("Stop", () -> this.job.stop());
  private final JButton useUv;
  private final List<JButton> starters;
  private final Column page = new Column(6);
  /** What is in use or was last tried, and so needs no trying. */
  private Entered settled;
  private Job job;

  public SettingsPanel(Installation installation, Server server, Notices notices) {
    this.installation = installation;
    this.server = server;
    this.notices = notices;
    JButton connect = Controls.button("Test and Save", this::connect);
    JButton embed =
        Controls.button("Use the Embedded Model", () -> run(installation::useEmbeddedModel));
    JButton install = Controls.button("Install", () -> run(installation::install));
    useUv = Controls.button("Get Python with uv", () -> run(installation::installWithUv));
    starters = List.of(connect, embed, install, useUv);
    page.addAll(
        Text.heading("Model"),
        Controls.labelled("Address", address),
        Controls.labelled("Model", model),
        served,
        Controls.labelled("API key", key),
        Text.quiet("The key is kept in the system's keychain, or else in a file that only you can "
            + "read. Leave it empty to keep the saved one."),
        new Row(connect, embed),
        Text.quiet("Saved for every editor and the terminal. The embedded model runs on this "
            + "machine, and downloads torch and 3 GB of weights, once."),
        Column.gap(),
        Text.heading("Language server"),
        Controls.labelled("Path", path),
        new Row(install, useUv),
        Text.quiet("Install puts the server that comes with the plugin into a private Python "
            + "environment."),
        paused,
        Column.gap(),
        outcome,
        new Row(stop));
    setJob(null);
    reset();
  }

  public JComponent component() {
    return page;
  }

  public boolean isModified() {
    return !chosen().equals(installation.preferences()) || hasUntriedModel();
  }

  public void apply() {
    installation.prefer(chosen());
    if (hasUntriedModel()) {
      connect();
    }
  }

  public void reset() {
    Preferences preferences = installation.preferences();
    path.setText(preferences.path());
    paused.setSelected(preferences.isLearningPaused());
    Status status = server.status().filter(each -> each.endpoint() != null).orElse(null);
    List<String> models = status == null ? List.of() : status.models();
    address.setText(status == null ? "" : status.endpoint());
    boolean isChosen = !models.isEmpty() && !models.get(0).equals(status.model());
    model.setText(isChosen ? status.model() : "");
    served.show(models.size() > 1 ? "This server has " + String.join(", ", models) + "." : "");
    key.setText("");
    settled = entered();
    server.problem().ifPresentOrElse(outcome::show, () -> outcome.show(""));
  }

  private Preferences chosen() {
    return new Preferences(path.getText().strip(), paused.isSelected());
  }

  private Entered entered() {
    String secret = new String(key.getPassword()).strip();
    return new Entered(address.getText().strip(), model.getText().strip(), secret);
  }

  private boolean hasUntriedModel() {
    return job == null && !address.getText().isBlank() && !entered().equals(settled);
  }

  private void connect() {
    Entered values = entered();
    if (values.address().isEmpty()) {
      outcome.show(new Failure("bad_request", "Give the server's address, as in localhost:8000."));
      return;
    }
    settled = values;
    run(started -> installation.connect(started, values.address(), values.model(), values.key()));
  }

  /** Swing's own queue, since the IDE's waits until its Settings dialog has closed. */
  private void run(Function<Job, String> work) {
    installation.prefer(chosen());
    outcome.show("Starting…");
    setJob(new Job(step -> SwingUtilities.invokeLater(() -> outcome.show(step + "…"))));
    job.start(work).whenCompleteAsync(this::finish, SwingUtilities::invokeLater);
  }

  private void finish(String said, Throwable error) {
    setJob(null);
    if (error == null) {
      key.setText("");
      settled = entered();
      outcome.show(said);
      server.refresh();
    } else {
      outcome.show(Failure.of(error));
      useUv.setVisible(Failure.of(error).is("uv_can_get_python"));
    }
    if (page.isShowing()) {
      page.scrollRectToVisible(outcome.getBounds());
    } else if (error == null) {
      notices.tell(said);
    } else {
      notices.fail(Failure.of(error));
    }
  }

  private void setJob(Job started) {
    job = started;
    starters.forEach(button -> button.setEnabled(job == null));
    stop.setVisible(job != null);
    useUv.setVisible(false);
  }
}
