package tacit.core.review;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import tacit.core.Failure;
import tacit.core.Ide;
import tacit.core.Notices;
import tacit.core.Place;
import tacit.core.lsp.Server;
import tacit.core.lsp.Suggestion;

/** The suggestions that wait for a decision, oldest first. */
public final class Reviews {
  private final Ide ide;
  private final Server server;
  private final Notices notices;
  private final List<Review> waiting = new ArrayList<>();
  /** By file. Asking again replaces it. */
  private final Map<String, Review> latestAsked = new HashMap<>();
  private final Set<String> known = new HashSet<>();

  public Reviews(Ide ide, Server server, Notices notices) {
    this.ide = ide;
    this.server = server;
    this.notices = notices;
    server.stopped.listen(this::loseAll);
  }

  /** It opens only for a user who is waiting for it, since the diff viewer takes the keyboard. */
  public void add(Suggestion suggestion, boolean isAwaited) {
    if (suggestion.files() != null) {
      addBeside(suggestion);
      return;
    }
    begin(suggestion, null).ifPresent(review -> {
      Optional.ofNullable(latestAsked.put(review.uri(), review)).ifPresent(Review::giveUp);
      if (isAwaited) {
        review.open();
      } else {
        offer(review);
      }
    });
  }

  /** Of a suggestion that the server has announced by itself. */
  public void notice(Suggestion suggestion) {
    if (suggestion.isPending()) {
      addBeside(suggestion);
    } else {
      List.copyOf(waiting).forEach(review -> review.notice(suggestion));
    }
  }

  /** For work that asking again would not bring back. It replaces none, and none replaces it. */
  void addBeside(Suggestion suggestion) {
    if (!known.add(suggestion.id())) {
      return;
    }
    if (suggestion.files() == null) {
      begin(suggestion, null).ifPresent(this::offer);
      return;
    }
    List<Suggestion> files = suggestion.files().stream().filter(Suggestion::isPending).toList();
    var series = new Series(files.size());
    files.forEach(file -> begin(file, series));
    String count = files.size() == 1 ? "1 file" : files.size() + " files";
    notices.offer("A suggestion waits in " + count + ".", Map.of("Review", () -> series.first()
        .ifPresentOrElse(Review::open, () -> notices.tell(Review.NO_LONGER_WAITING))));
  }

  /** The one on show, or else the current file's latest, or else the latest of all. */
  public Optional<Review> current() {
    return latest(Review::isOnShow)
        .or(() -> ide.place().flatMap(place -> latest(each -> each.uri().equals(place.uri()))))
        .or(() -> latest(each -> true).map(Review::firstOfItsSeries));
  }

  private Optional<Review> latest(Predicate<Review> fits) {
    return waiting.stream().filter(fits).reduce((earlier, later) -> later);
  }

  private Optional<Review> begin(Suggestion suggestion, Series series) {
    try {
      var review = new Review(ide, server, notices, suggestion, series, this::forget);
      waiting.add(review);
      return Optional.of(review);
    } catch (Failure failure) {
      notices.fail(failure);
      return Optional.empty();
    }
  }

  private void offer(Review review) {
    String file = Place.fileName(review.uri());
    notices.offer("A suggestion waits in " + file + ".", Map.of("Review", review::open));
  }

  private void forget(Review review) {
    waiting.remove(review);
    latestAsked.remove(review.uri(), review);
  }

  private void loseAll() {
    if (!waiting.isEmpty()) {
      notices.tell("The server stopped, so its suggestions can no longer be accepted. Ask again.");
    }
    List.copyOf(waiting).forEach(Review::giveUp);
  }
}
