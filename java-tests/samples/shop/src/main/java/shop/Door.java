package shop;

/** An object with an enum field, for sets that select by an enum constant. */
final class Door {
    enum State { OPEN, CLOSED }

    final State state = State.OPEN;
}
