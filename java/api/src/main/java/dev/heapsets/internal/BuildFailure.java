package dev.heapsets.internal;

/** A reason to fail a build. Its message is written for the user. */
public final class BuildFailure extends Exception {
    private static final long serialVersionUID = 1;

    /** The message may have the symbols of a report. */
    public BuildFailure(String message) {
        super(Console.printable(message));
    }
}
