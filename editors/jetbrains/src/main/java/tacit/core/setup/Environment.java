package tacit.core.setup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tacit.core.Failure;

/** The plugin's private Python environment, into which it installs the wheel that it carries. */
final class Environment {
  private static final List<String> PYTHONS = List.of(
      "python3", "python", "python3.13", "python3.12", "python3.11", "python3.14", "python3.15",
      "py");
  private static final String IS_USABLE =
      "import sys, ensurepip; sys.exit(sys.version_info < (3, 11))";
  private static final Pattern COLLECTING = Pattern.compile("Collecting ([\\w.-]+)");
  private static final Logger LOG = Logger.getLogger("tacit");

  private final Path folder;
  private final Programs programs;
  /** Holds the hash of the wheel. It is written last, so half an installation counts as none. */
  private final Path record;
  private final Path embeddedMark;

  Environment(Path folder, Programs programs) {
    this.folder = folder;
    this.programs = programs;
    record = folder.resolve("installed-wheel");
    embeddedMark = folder.resolve("has-embedded-model");
  }

  /** Its {@code tacit}, brought up to date first if the plugin has been. */
  Optional<Path> find(Job job) {
    LOG.info("Tacit is " + (isInstalled() ? "" : "not ") + "in " + folder + ".");
    if (!isInstalled()) {
      return Optional.empty();
    }
    try {
      if (!Files.readString(record).equals(Wheel.carried().hash())) {
        install(job, false);
      }
    } catch (IOException | Failure error) {
      // Offline, the old server is better than none.
      LOG.warning("The server was not updated: " + error.getMessage());
    }
    return Optional.of(program("tacit"));
  }

  /** With {@code embedded}, also torch and what else the embedded model needs. */
  void install(Job job, boolean embedded) throws IOException {
    if (!isInstalled()) {
      create(job, findPython(job), "-I", "-m", "venv");
    }
    installWheel(job, embedded);
  }

  /** For a machine without a usable Python: uv downloads one. */
  void installWithUv(Job job) throws IOException {
    Path uv = programs.find("uv").orElseThrow(this::noPython);
    create(job, uv, "venv", "--no-config", "--seed", "--python", ">=3.11");
    installWheel(job, false);
  }

  private void installWheel(Job job, boolean embedded) throws IOException {
    Wheel wheel = Wheel.carried();
    // Always by path: a package of this name in a registry would be a stranger's.
    String file = wheel.writeInto(folder).toString();
    pip(job, embedded || Files.exists(embeddedMark) ? file + "[local]" : file);
    if (isInstalled()) {
      // pip keeps an installed wheel of the same version, even if its content differs.
      pip(job, "--force-reinstall", "--no-deps", file);
    }
    if (embedded) {
      Files.writeString(embeddedMark, "");
    }
    Files.writeString(record, wheel.hash());
  }

  private boolean isInstalled() {
    // An upgrade of the system's Python can leave the environment's link to it dangling.
    return Files.exists(record) && Files.isExecutable(program("python"));
  }

  private void create(Job job, Path maker, String... options) throws IOException {
    job.report("Making a Python environment");
    if (Files.exists(folder)) {
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
    var arguments = new ArrayList<>(List.of(options));
    arguments.add(folder.toString());
    programs.run(job, maker, arguments, "", line -> {});
  }

  private Path findPython(Job job) {
    return PYTHONS.stream()
        .flatMap(name -> programs.find(name).stream())
        .filter(python -> isUsable(job, python))
        .findFirst()
        .orElseThrow(this::noPython);
  }

  private boolean isUsable(Job job, Path python) {
    // Apple's is 3.9, and running it can open a dialog. Windows's stub just fails the test.
    if (System.getProperty("os.name").startsWith("Mac") && python.startsWith("/usr/bin")) {
      return false;
    }
    try {
      programs.run(job, python, List.of("-I", "-c", IS_USABLE), "", line -> {});
      return true;
    } catch (Failure failure) {
      job.requireNotStopped();
      LOG.info(python + " is not Python 3.11 or later with venv.");
      return false;
    }
  }

  private Failure noPython() {
    String need = "Tacit needs Python 3.11 or later. ";
    return programs.find("uv").isPresent()
        ? new Failure("uv_can_get_python", need + "uv can download one (about 30 MB).")
        : new Failure("no_python", need + "Install Python, or uv, which can download it.");
  }

  private void pip(Job job, String... what) {
    var arguments = new ArrayList<>(List.of("-I", "-m", "pip", "install", "--no-input"));
    // Compiling every module is most of an install's time. Python compiles those that are used.
    arguments.add("--no-compile");
    // Its notice of a newer pip would be the last line of stderr, in place of the error.
    arguments.add("--disable-pip-version-check");
    arguments.addAll(List.of(what));
    programs.run(job, program("python"), arguments, "", line -> {
      Matcher collecting = COLLECTING.matcher(line);
      if (collecting.lookingAt()) {
        job.report("Downloading " + collecting.group(1));
      } else if (line.startsWith("Installing")) {
        job.report("Unpacking");
      }
    });
  }

  private Path program(String name) {
    return folder.resolve(Programs.EXE.isEmpty() ? "bin" : "Scripts").resolve(name + Programs.EXE);
  }
}
