package tacit.core.ui;

/** A component that grows higher as it gets narrower. */
interface Wrapping {
  int heightFor(int width);
}
