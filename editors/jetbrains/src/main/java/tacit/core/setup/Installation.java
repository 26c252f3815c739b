package tacit.core.setup;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.logging.Logger;
import tacit.core.Failure;
import tacit.core.Signal;

/**
 * The {@code tacit} that all of the IDE's projects run: finding it, installing it, and setting up
 * its model. A method that takes a Job waits for other programs, and so is not for the UI thread.
 */
public final class Installation {
  private static final Logger LOG = Logger.getLogger("tacit");

  /** When running servers are out of date. On any thread. */
  public final Signal changed = new Signal();

  private final Preferences.Store store;
  private final Programs programs;
  private final Environment environment;

  private interface Installing {
    void run() throws IOException;
  }

  /** {@code variables} are those of the user's shell. Asking for them may wait. */
  public Installation(
      Path folder, Preferences.Store store, Supplier<Map<String, String>> variables) {
    this.store = store;
    programs = new Programs(variables);
    environment = new Environment(folder, programs);
  }

  public Preferences preferences() {
    return store.load();
  }

  void prefer(Preferences preferences) {
    if (!preferences.equals(store.load())) {
      store.save(preferences);
      changed.fire();
    }
  }

  /** The setting, then the plugin's own environment, then PATH. */
  public synchronized Path find(Job job) {
    String chosen = preferences().path();
    LOG.info("The path in Tacit's settings is " + (chosen.isEmpty() ? "empty" : chosen) + ".");
    if (!chosen.isEmpty()) {
      return Programs.at(chosen).orElseThrow(() -> new Failure(
          "bad_path", "Tacit's settings need a program's full path, and " + chosen + " is not."));
    }
    return environment.find(job).or(this::findOnPath).orElseThrow(() ->
        new Failure("not_installed", "Tacit's language server is not installed yet."));
  }

  public Process launch(Path tacit) {
    LOG.info("Starting " + tacit + " lsp.");
    return programs.launch(tacit, List.of("lsp"));
  }

  String install(Job job) {
    return installing(() -> environment.install(job, false));
  }

  String installWithUv(Job job) {
    return installing(() -> environment.installWithUv(job));
  }

  /** Has {@code tacit setup} try the server, and save it if it answers. Returns what that said. */
  String connect(Job job, String address, String model, String key) {
    var arguments = new ArrayList<String>();
    if (!model.isEmpty()) {
      arguments.add("--model=" + model);
    }
    if (!key.isEmpty()) {
      // Any user of the machine can read a command line.
      arguments.add("--key-stdin");
    }
    arguments.addAll(List.of("--", address));
    try {
      return setUp(job, arguments, key);
    } catch (Failure failure) {
      if (!failure.getMessage().contains("TACIT_API_KEY")) {
        throw failure;
      }
      // Its own advice is for a terminal.
      String what = key.isEmpty() ? "wants an API key. Enter it" : "refused that API key. Check it";
      throw new Failure("bad_key", "The server " + what + " in Tacit's settings, and try again.");
    }
  }

  String useEmbeddedModel(Job job) {
    try {
      return setUp(job, List.of("--embedded"), "");
    } catch (Failure failure) {
      // A program that the user chose is theirs to add the extra to.
      if (!preferences().path().isEmpty() || !failure.getMessage().contains("[local]")) {
        throw failure;
      }
    }
    installing(() -> environment.install(job, true));
    return setUp(job, List.of("--embedded"), "");
  }

  private String setUp(Job job, List<String> options, String input) {
    Path tacit = findOrInstall(job);
    var arguments = new ArrayList<>(List.of("setup"));
    arguments.addAll(options);
    job.report("Trying the model");
    return programs.run(job, tacit, arguments, input, line -> {
      if (line.startsWith("note: ")) {
        job.report(line.substring("note: ".length()));
      }
    });
  }

  private Path findOrInstall(Job job) {
    try {
      return find(job);
    } catch (Failure failure) {
      if (!failure.is("not_installed")) {
        throw failure;
      }
    }
    install(job);
    return find(job);
  }

  private synchronized String installing(Installing work) {
    try {
      work.run();
    } catch (IOException error) {
      throw new Failure(
          "failed", "Tacit could not be installed (" + error + "). Check the disk, and try again.");
    }
    changed.fire();
    return "The language server is installed.";
  }

  private Optional<Path> findOnPath() {
    Optional<Path> found = programs.find("tacit");
    LOG.info("On PATH, tacit is " + found.map(Path::toString).orElse("missing") + ".");
    return found;
  }
}
