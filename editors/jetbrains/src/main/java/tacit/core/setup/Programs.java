package tacit.core.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.logging.Logger;
import java.util.stream.Stream;
import tacit.core.Failure;

/** Finding and running other programs, never through a shell and never from the project. */
final class Programs {
  static final String EXE = File.separatorChar == '\\' ? ".exe" : "";
  static final Path HOME = Path.of(System.getProperty("user.home"));

  private static final Logger LOG = Logger.getLogger("tacit");

  private final Supplier<Map<String, String>> environment;

  Programs(Supplier<Map<String, String>> environment) {
    this.environment = environment;
  }

  /** The program at a full path, as people write one: perhaps in quotes, with ~, or without .exe. */
  static Optional<Path> at(String written) {
    String file = unquoted(written);
    if (file.matches("~[\\\\/].*")) {
      file = HOME + file.substring(1);
    }
    return executable(file.toLowerCase(Locale.ROOT).endsWith(EXE) ? file : file + EXE);
  }

  /** Windows allows quotes around a folder in PATH, and its "Copy as path" adds them. */
  private static String unquoted(String text) {
    return text.replaceFirst("^\"(.*)\"$", "$1");
  }

  /** Empty for a relative path, which would mean whatever folder the IDE was started in. */
  private static Optional<Path> executable(String first, String... more) {
    try {
      return Optional.of(Path.of(first, more))
          .filter(Path::isAbsolute)
          .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file));
    } catch (InvalidPathException malformed) {
      return Optional.empty();
    }
  }

  Optional<Path> find(String name) {
    String[] onPath = environment.get().getOrDefault("PATH", "").split(File.pathSeparator);
    // An IDE started from a dock can lack the shell's PATH, and with it pipx's and Homebrew's.
    var usual = Stream.of(HOME + "/.local/bin", "/opt/homebrew/bin", "/usr/local/bin");
    return Stream.concat(Stream.of(onPath), usual)
        .flatMap(folder -> executable(unquoted(folder), name + EXE).stream())
        .findFirst();
  }

  /** For a program that goes on running. What it writes to stderr goes to the IDE's log. */
  Process launch(Path program, List<String> arguments) {
    Process process = start(program, arguments);
    Job.inBackground(() -> read(process.errorReader(UTF_8), line -> {}));
    return process;
  }

  /** Waits, and returns what it printed. {@code input} is for what must not be an argument. */
  String run(Job job, Path program, List<String> arguments, String input, Consumer<String> onLine) {
    Process process = start(program, arguments);
    job.waitsFor(process);
    var errors = CompletableFuture.supplyAsync(
        () -> read(process.errorReader(UTF_8), onLine), Job::inBackground);
    try (OutputStream stdin = process.getOutputStream()) {
      stdin.write(input.getBytes(UTF_8));
    } catch (IOException closed) {
      LOG.fine("The program ended before it read its input, and its status will say why.");
    }
    List<String> printed = read(process.inputReader(UTF_8), onLine);
    int status = process.onExit().join().exitValue();
    job.requireNotStopped();
    if (status != 0) {
      String last = errors.join().stream().reduce((earlier, later) -> later)
          .orElse(program + " failed. The IDE's log has what it printed.");
      throw new Failure("failed", last.replaceFirst("(?i)^error: ", ""));
    }
    return String.join("\n", printed);
  }

  private Process start(Path program, List<String> arguments) {
    var builder = new ProcessBuilder(program.toString()).directory(HOME.toFile());
    builder.command().addAll(arguments);
    builder.environment().putAll(environment.get());
    builder.environment().put("PYTHONIOENCODING", "utf-8");
    try {
      return builder.start();
    } catch (IOException error) {
      String message = program + " cannot be run (" + error.getMessage() + "). Choose another.";
      throw new Failure("bad_path", message);
    }
  }

  private static List<String> read(BufferedReader reader, Consumer<String> onLine) {
    var lines = new ArrayList<String>();
    try (reader) {
      reader.lines().filter(line -> !line.isBlank()).forEach(line -> {
        LOG.info(line);
        onLine.accept(line);
        lines.add(line);
      });
    } catch (IOException | UncheckedIOException closed) {
      LOG.fine("The program was stopped while it was printing.");
    }
    return lines;
  }
}
