package tacit.core.review;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import tacit.core.Notices;
import tacit.core.lsp.Command;
import tacit.core.lsp.Server;
import tacit.core.lsp.Suggestion;

/**
 * Tells of each parallel task's end. It asks for the list, because a suggestion that is announced
 * while a command runs cannot be told from that command's own.
 */
public final class Tasks {
  private record Task(
      String id, String title, String state, String detail, String reply, Suggestion suggestion) {}

  private record Listing(List<Task> tasks) {}

  private final Reviews reviews;
  private final Notices notices;
  private final Set<String> told = new HashSet<>();

  public Tasks(Server server, Reviews reviews, Notices notices) {
    this.reviews = reviews;
    this.notices = notices;
    server.tasksChanged.listen(() -> server.send(Command.named("tacit.tasks"), Listing.class)
        .thenAccept(listing -> listing.tasks().forEach(this::tell)));
  }

  private void tell(Task task) {
    boolean hasFailed = task.state().equals("error");
    if (!(hasFailed || task.state().equals("finished")) || !told.add(task.id())) {
      return;
    }
    String words = hasFailed || task.reply() == null ? task.detail() : task.reply();
    String end = hasFailed ? "failed" : "finished";
    notices.tell("The task \"" + task.title() + "\" has " + end + ".\n" + words);
    if (task.suggestion() != null) {
      task.suggestion().warnings().forEach(notices::tell);
      reviews.addBeside(task.suggestion());
    }
  }
}
