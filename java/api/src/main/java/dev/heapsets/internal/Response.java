package dev.heapsets.internal;

import java.nio.charset.StandardCharsets;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The agent's answer to one request. */
public final class Response {
    private static final String UNMATCHED = ": no loaded class matches \"";
    private static final Pattern UNMATCHED_OTHER =
            Pattern.compile("(no generation matches|has no (reference |instance )field|has no constant) \""
                    + "|\" (is a primitive|holds a reference);");
    private static final String SUGGESTION = "\"; did you mean \"";

    private final byte[] encoded;
    private final Json json;
    private final List<Json> sets;
    private final List<Object> members;

    /** Takes JSON in UTF-8, and the members of the first set or null. */
    public Response(byte[] encoded, Object[] members) {
        this.encoded = encoded;
        this.json = Json.parse(new String(encoded, StandardCharsets.UTF_8));
        this.sets = json.get("report").get("sets").items();
        this.members = members == null ? null : new Members(members);
    }

    /** The pattern of which a warning says that it matches no loaded class, or null if it says something else. */
    public static String unmatchedClass(String warning) {
        int start = warning.indexOf(UNMATCHED);
        if (start < 0) {
            return null;
        }
        start += UNMATCHED.length();
        return warning.substring(start, warning.indexOf('"', start));
    }

    /** Whether a warning about a name offers a better one. */
    public static boolean suggestsName(String warning) {
        return warning.contains(SUGGESTION);
    }

    /** Whether all commands were carried out. */
    public boolean isDone() {
        return json.get("status").number() == 0;
    }

    /** Whether the options or the sets have a mistake. */
    public boolean isRefused() {
        return json.get("status").number() == 1;
    }

    /** Why it is not done. */
    public String messages() {
        List<String> messages = json.get("messages").texts();
        return String.join("\n", messages.isEmpty() ? warnings() : messages);
    }

    /** The sets of the JSON report. */
    public List<Json> sets() {
        return sets;
    }

    /** One set's part of the text report. */
    public String text(int set) {
        return json.get("texts").items().get(set).text().trim();
    }

    /** The report's warnings. */
    public List<String> warnings() {
        return json.get("report").get("warnings").texts();
    }

    /** Null unless they were asked for. */
    public List<Object> members() {
        return members;
    }

    /** Whether any set could fail. */
    public boolean hasBudget() {
        for (Json set : sets) {
            if (!set.get("verdict").text().equals("none")) {
                return true;
            }
        }
        return false;
    }

    /** The text of each set that is over its budget or cannot be judged; empty if there is none. */
    public String failures() {
        List<String> parts = new ArrayList<>();
        for (int index = 0; index < sets.size(); index++) {
            String verdict = sets.get(index).get("verdict").text();
            if (!verdict.equals("pass") && !verdict.equals("none")) {
                parts.add(text(index));
                for (String warning : warningsOf(sets.get(index))) {
                    parts.add("Warning: " + warning);
                }
            }
        }
        return String.join("\n\n", parts);
    }

    /** Each class pattern that matches no loaded class, with its warning. If any set has a budget, only theirs. */
    public Map<String, String> unmatchedClasses() {
        Map<String, String> unmatched = new LinkedHashMap<>();
        for (Json set : sets) {
            if (hasBudget() && set.get("verdict").text().equals("none")) {
                continue;
            }
            for (String warning : warningsOf(set)) {
                unmatched.put(unmatchedClass(warning), warning);
            }
        }
        unmatched.remove(null);
        return unmatched;
    }

    /** The first warning of a field, constant or generation that a set names in vain, or null. */
    public String unmatchedFieldOrGeneration() {
        return warnings().stream().filter(warning -> UNMATCHED_OTHER.matcher(warning).find()).findFirst().orElse(null);
    }

    /** The warnings of fields, constants and generations that sets with a budget name in vain. */
    List<String> mistakesInBudgets() {
        return sets.stream()
                .filter(set -> !set.get("verdict").text().equals("none"))
                .flatMap(set -> warningsOf(set).stream())
                .filter(warning -> UNMATCHED_OTHER.matcher(warning).find())
                .collect(Collectors.toList());
    }

    byte[] encoded() {
        return encoded;
    }

    private List<String> warningsOf(Json set) {
        List<String> own = new ArrayList<>();
        for (String warning : warnings()) {
            if (warning.startsWith(set.get("name").text() + ": ")) {
                own.add(warning);
            }
        }
        return own;
    }

    /** A list of the JDK's would count as holding them. */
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
