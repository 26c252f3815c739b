package tacit.core.review;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The files of one of the agent's suggestions, which are reviewed one after another. */
final class Series {
  final int size;
  private final List<Review> reviews = new ArrayList<>();

  Series(int size) {
    this.size = size;
  }

  /** Gives its place, from 1. */
  int add(Review review) {
    reviews.add(review);
    return reviews.size();
  }

  Optional<Review> first() {
    return reviews.stream().filter(each -> !each.isOver()).findFirst();
  }

  /** After the last come those that were skipped. */
  Optional<Review> after(Review review) {
    return reviews.stream()
        .skip(reviews.indexOf(review) + 1)
        .filter(each -> !each.isOver())
        .findFirst()
        .or(this::first);
  }
}
