package dev.heapsets.internal;

import java.nio.charset.StandardCharsets;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The agent's answer to one request. */
public final class Response {
    private final byte[] encoded;
    private final Json json;
    private final List<Json> sets;
    /** The report's warnings and errors. Notes are left out, because they need no action. */
    private final List<Diagnostic> diagnostics = new ArrayList<>();
    private final List<Object> members;

    /** Takes the response as JSON in UTF-8, and the members of the first set or null. */
    public Response(byte[] encoded, Object[] members) {
        this.encoded = encoded;
        this.json = Json.parse(new String(encoded, StandardCharsets.UTF_8));
        this.sets = json.get("report").get("sets").items();
        this.members = members == null ? null : new Members(members);
        readDiagnostics(json.get("report").get("diagnostics"));
    }

    /** Whether all commands were carried out. */
    public boolean isDone() {
        return json.get("status").number() == 0;
    }

    /** Whether the agent refused the request because of a mistake in the options or the sets. */
    public boolean isRefused() {
        return json.get("status").number() == 1;
    }

    /** Explains why the request was not carried out. */
    public String messages() {
        List<String> messages = json.get("messages").texts();
        return String.join("\n", messages.isEmpty() ? warningTexts() : messages);
    }

    /** The revision of the library's protocol. */
    public long revision() {
        return json.get("revision").isNull() ? 1 : json.get("revision").number();
    }

    /** For how long it is worth repeating a request that has failed. */
    public long waitMillis() {
        return revision() == 1 ? 0 : json.get("wait_ms").number();
    }

    /** The result of one capture of a growth check. */
    public Json round() {
        return json.get("round");
    }

    /** The sets of the JSON report. */
    public List<Json> sets() {
        return sets;
    }

    /** One set's part of the text report. */
    public String text(int set) {
        return json.get("texts").items().get(set).text().trim();
    }

    /** The report's {@code warnings}. They are for people to read, and nothing may be decided by them. */
    public List<String> warningTexts() {
        return json.get("report").get("warnings").texts();
    }

    /** The diagnostics to show as warnings. The reason for an inconclusive verdict is in its set's text instead. */
    public List<Diagnostic> warnings() {
        List<Diagnostic> warnings = new ArrayList<>();
        for (Diagnostic diagnostic : diagnostics) {
            if (!isReasonOfItsSet(diagnostic)) {
                warnings.add(diagnostic);
            }
        }
        return warnings;
    }

    /** The members of the first set, or null if the request did not ask for them. */
    public List<Object> members() {
        return members;
    }

    /** Whether any set has a budget, and so could fail. */
    public boolean hasBudget() {
        for (Json set : sets) {
            if (hasBudget(set)) {
                return true;
            }
        }
        return false;
    }

    /** The text of each set that is over its budget or inconclusive. It is empty if there is no such set. */
    public String failures() {
        List<String> parts = new ArrayList<>();
        for (int index = 0; index < sets.size(); index++) {
            Json set = sets.get(index);
            if (hasBudget(set) && !set.get("verdict").text().equals("pass")) {
                parts.add(text(index));
                for (Diagnostic warning : warnings()) {
                    if (isAbout(set, warning)) {
                        parts.add("Warning: " + warning);
                    }
                }
            }
        }
        for (Diagnostic warning : warnings()) {
            if (!parts.isEmpty() && warning.code() == Diagnostic.Code.ALLOCATIONS_UNAVAILABLE) {
                parts.add("Warning: " + warning);
            }
        }
        return String.join("\n\n", parts);
    }

    /** Like {@link #failures()}, in few enough lines for a console. */
    public String failuresInBrief() {
        return revision() == 1 ? failures() : json.get("brief").text().trim();
    }

    /**
     * The class patterns that match no loaded class, each with its diagnostic. If some sets have a budget, the
     * patterns of the other sets are left out.
     */
    public Map<String, Diagnostic> unmatchedClasses() {
        Map<String, Diagnostic> unmatched = new LinkedHashMap<>();
        for (Diagnostic diagnostic : diagnostics) {
            if (diagnostic.isUnmatchedClass() && (!hasBudget() || isAboutSetWithBudget(diagnostic))) {
                unmatched.put(diagnostic.subject(), diagnostic);
            }
        }
        return unmatched;
    }

    /** The {@linkplain Diagnostic#isMistake() mistakes} in all sets. */
    public List<Diagnostic> mistakes() {
        List<Diagnostic> mistakes = new ArrayList<>();
        for (Diagnostic diagnostic : diagnostics) {
            if (diagnostic.isMistake()) {
                mistakes.add(diagnostic);
            }
        }
        return mistakes;
    }

    boolean isAboutSetWithBudget(Diagnostic diagnostic) {
        for (Json set : sets) {
            if (isAbout(set, diagnostic) && hasBudget(set)) {
                return true;
            }
        }
        return false;
    }

    byte[] encoded() {
        return encoded;
    }

    private void readDiagnostics(Json typed) {
        if (typed.isNull()) {
            for (String warning : warningTexts()) {
                diagnostics.add(LegacyWarnings.parse(warning, sets));
            }
            return;
        }
        for (Json diagnostic : typed.items()) {
            if (!"note".equals(diagnostic.get("severity").text())) {
                diagnostics.add(Diagnostic.of(diagnostic));
            }
        }
    }

    private boolean isReasonOfItsSet(Diagnostic diagnostic) {
        for (Json set : sets) {
            if (isAbout(set, diagnostic) && diagnostic.message().equals(set.get("reason").text())) {
                return true;
            }
        }
        return false;
    }

    private static boolean isAbout(Json set, Diagnostic diagnostic) {
        return set.get("name").text().equals(diagnostic.set());
    }

    private static boolean hasBudget(Json set) {
        return !set.get("verdict").text().equals("none");
    }

    /** The agent ignores references from this class. It would count an {@code ArrayList} as a holder. */
    private static final class Members extends AbstractList<Object> {
        private final Object[] members;

        Members(Object[] members) {
            this.members = members;
        }

        @Override
        public Object get(int index) {
            return members[index];
        }

        @Override
        public int size() {
            return members.length;
        }
    }
}
