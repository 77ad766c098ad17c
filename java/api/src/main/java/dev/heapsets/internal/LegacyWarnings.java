package dev.heapsets.internal;

import dev.heapsets.internal.Diagnostic.Code;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes diagnostics from the warnings of a library whose reports have no {@code diagnostics} key. A JVM can be started
 * with such a library, and the jar must then use it.
 *
 * <p>No other class may read the agent's English. These sentences are already released, so they never change.
 */
final class LegacyWarnings {
    private static final String SUGGESTION = "(?:; did you mean \"(.*)\"\\?)?";

    /** In each, the first group is the subject, and a second group is the suggestion. */
    private enum Sentence {
        CLASS(Code.UNMATCHED_CLASS, "no loaded class matches \"(.*?)\"" + SUGGESTION),
        GENERATION(Code.UNMATCHED_GENERATION, "no generation matches \"(.*?)\"; the newest is .*"),
        FIELD(Code.UNMATCHED_FIELD, ".* has no (?:reference|instance) field \"(.*?)\"" + SUGGESTION),
        CONSTANT(Code.UNMATCHED_CONSTANT, "(?:.* has no|no loaded enum has a) constant \"(.*)\""),
        VALUE_TYPE(Code.WRONG_VALUE_TYPE, "\"(.*?)\" (?:is a primitive|holds a reference); .*");

        private final Code code;
        private final Pattern pattern;

        Sentence(Code code, String regex) {
            this.code = code;
            this.pattern = Pattern.compile(regex, Pattern.DOTALL);
        }
    }

    private LegacyWarnings() {}

    /** Reads one warning, which is {@code SET: MESSAGE} or only a message. {@code sets} are those of the report. */
    static Diagnostic parse(String warning, List<Json> sets) {
        String set = setOf(warning, sets);
        if (set == null) {
            return new Diagnostic(Code.OTHER, null, warning, null, null);
        }
        String message = warning.substring((set + ": ").length());
        for (Sentence sentence : Sentence.values()) {
            Matcher match = sentence.pattern.matcher(message);
            if (match.matches()) {
                String suggestion = match.groupCount() > 1 ? match.group(2) : null;
                return new Diagnostic(sentence.code, set, message, match.group(1), suggestion);
            }
        }
        return new Diagnostic(Code.OTHER, set, message, null, null);
    }

    /** Takes the longest name that fits, because a warning of the set "a: b" also starts like one of the set "a". */
    private static String setOf(String warning, List<Json> sets) {
        String longest = null;
        for (Json set : sets) {
            String name = set.get("name").text();
            if (warning.startsWith(name + ": ") && (longest == null || name.length() > longest.length())) {
                longest = name;
            }
        }
        return longest;
    }
}
