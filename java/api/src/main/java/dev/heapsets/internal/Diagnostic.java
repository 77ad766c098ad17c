package dev.heapsets.internal;

/** A warning or an error from the agent. Pass or fail depends on its code. Its message is only for people. */
public final class Diagnostic {
    /** The codes that this jar acts on. */
    enum Code {
        UNMATCHED_CLASS("unmatched-class"),
        UNMATCHED_FIELD("unmatched-field"),
        UNMATCHED_CONSTANT("unmatched-constant"),
        UNMATCHED_GENERATION("unmatched-generation"),
        WRONG_VALUE_TYPE("wrong-value-type"),
        ALLOCATIONS_UNAVAILABLE("allocations-unavailable"),
        /** Any other code, including those that a later library adds. It never fails a test by itself. */
        OTHER("");

        private final String jsonName;

        Code(String jsonName) {
            this.jsonName = jsonName;
        }

        static Code named(String jsonName) {
            for (Code code : values()) {
                if (code.jsonName.equals(jsonName)) {
                    return code;
                }
            }
            return OTHER;
        }
    }

    private final Code code;
    private final String set;
    private final String message;
    private final String subject;
    private final String suggestion;

    /** The set, the subject and the suggestion may be null. */
    Diagnostic(Code code, String set, String message, String subject, String suggestion) {
        this.code = code;
        this.set = set;
        this.message = message;
        this.subject = subject;
        this.suggestion = suggestion;
    }

    /** Reads one element of a report's {@code diagnostics}. */
    static Diagnostic of(Json json) {
        return new Diagnostic(Code.named(json.get("code").text()), json.get("set").text(), json.get("message").text(),
                json.get("subject").text(), json.get("suggestion").text());
    }

    /** Whether a class pattern matches no loaded class. That is a mistake only if no such class can be loaded. */
    public boolean isUnmatchedClass() {
        return code == Code.UNMATCHED_CLASS;
    }

    /** Whether the set has a mistake that would hide a leak. An unmatched class needs a further check. */
    public boolean isMistake() {
        return code == Code.UNMATCHED_FIELD || code == Code.UNMATCHED_CONSTANT || code == Code.UNMATCHED_GENERATION
                || code == Code.WRONG_VALUE_TYPE;
    }

    /** The name that it is about, such as the class pattern, or null. */
    public String subject() {
        return subject;
    }

    /** A similar name that does exist, or null. */
    public String suggestion() {
        return suggestion;
    }

    /** Like {@link #toString()}, but always ends in a punctuation mark, so that another sentence can follow. */
    public String asSentence() {
        return this + (message.endsWith("?") ? "" : ".");
    }

    /** Returns the set's name and the message, as a report's {@code warnings} have them. */
    @Override
    public String toString() {
        return set == null ? message : set + ": " + message;
    }

    Code code() {
        return code;
    }

    /** The name of the set that it is about, or null if it is about the whole capture. */
    String set() {
        return set;
    }

    String message() {
        return message;
    }
}
