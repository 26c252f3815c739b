package tacit.core.setup;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import tacit.core.Failure;

/** Slow work with other programs, on a thread of its own. It reports steps and can be stopped. */
public final class Job {
  private final Consumer<String> onStep;
  private Process process;
  private boolean isStopped;

  public Job(Consumer<String> onStep) {
    this.onStep = onStep;
  }

  public <T> CompletableFuture<T> start(Function<Job, T> work) {
    return CompletableFuture.supplyAsync(() -> work.apply(this), Job::inBackground);
  }

  synchronized void stop() {
    isStopped = true;
    if (process != null) {
      process.descendants().forEach(ProcessHandle::destroy);
      process.toHandle().destroy();
    }
  }

  void report(String step) {
    onStep.accept(step);
  }

  synchronized void waitsFor(Process started) {
    process = started;
    if (isStopped) {
      stop();
    }
  }

  synchronized void requireNotStopped() {
    if (isStopped) {
      throw Failure.cancelled();
    }
  }

  /** Not the common pool: pip can take minutes, and LSP4IJ needs those threads. */
  static void inBackground(Runnable work) {
    var thread = new Thread(work, "Tacit's programs");
    thread.setDaemon(true);
    thread.start();
  }
}
