package dev.heapsets.internal;

/** A reason to fail a build, in words for its user. */
public final class BuildFailure extends Exception {
    private static final long serialVersionUID = 1;

    BuildFailure(String message) {
        super(message);
    }
}
