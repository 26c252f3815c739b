package tacit.core.review;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tacit.core.Failure;
import tacit.core.Ide;
import tacit.core.Notices;
import tacit.core.Place;
import tacit.core.lsp.Server;
import tacit.core.lsp.Suggestion;

/** The suggestions that wait for a decision, oldest first: at most one for each file. */
public final class Reviews {
  private final Ide ide;
  private final Server server;
  private final Notices notices;
  private final List<Review> waiting = new ArrayList<>();

  public Reviews(Ide ide, Server server, Notices notices) {
    this.ide = ide;
    this.server = server;
    this.notices = notices;
    server.stopped.listen(this::loseAll);
  }

  /** It opens only for a user who is waiting for it, since the diff viewer takes the keyboard. */
  public void add(Suggestion suggestion, boolean isAwaited) {
    Review review;
    try {
      review = new Review(ide, server, notices, suggestion, waiting::remove);
    } catch (Failure failure) {
      notices.fail(failure);
      return;
    }
    of(suggestion.uri()).ifPresent(Review::giveUp);
    waiting.add(review);
    if (isAwaited) {
      review.open();
    } else {
      String file = Place.fileName(suggestion.uri());
      notices.offer("A suggestion waits in " + file + ".", Map.of("Review", review::open));
    }
  }

  /** The current file's, or else the latest. */
  public Optional<Review> current() {
    return ide.place()
        .flatMap(place -> of(place.uri()))
        .or(() -> waiting.stream().reduce((earlier, later) -> later));
  }

  private Optional<Review> of(String uri) {
    return waiting.stream().filter(review -> review.uri().equals(uri)).findFirst();
  }

  private void loseAll() {
    if (!waiting.isEmpty()) {
      notices.tell("The server stopped, so its suggestions can no longer be accepted. Ask again.");
    }
    List.copyOf(waiting).forEach(Review::giveUp);
  }
}
