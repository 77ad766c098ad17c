package dev.heapsets;

import dev.heapsets.internal.Syntax;

/** Says which fields of a class and its subclasses {@link HeapSet#reachable} may follow. It is immutable. */
public final class FieldRule {
    private final String pattern;
    private final String entries;

    private FieldRule(String pattern, String entries) {
        this.pattern = pattern;
        this.entries = entries;
    }

    /**
     * Starts a rule.
     *
     * @param type the class whose instances the rule applies to
     * @return a rule that allows every field
     */
    public static FieldRule in(Class<?> type) {
        return in(HeapSet.nameOf(type));
    }

    /**
     * Starts a rule.
     *
     * @param pattern names the classes whose instances the rule applies to
     * @return a rule that allows every field
     */
    public static FieldRule in(String pattern) {
        return new FieldRule(pattern, "");
    }

    /**
     * Names the only fields to follow.
     *
     * @param fields their names
     * @return a rule that allows these fields, in addition to any that were allowed before
     */
    public FieldRule allow(String... fields) {
        return with("allowed", fields);
    }

    /**
     * Names fields never to follow.
     *
     * @param fields their names
     * @return a rule that forbids these fields, even if they are also allowed
     */
    public FieldRule forbid(String... fields) {
        return with("forbidden", fields);
    }

    /** Returns the rule as XML. */
    @Override
    public String toString() {
        return "<class" + Syntax.attribute("name", pattern) + ">" + entries + "</class>";
    }

    private FieldRule with(String element, String[] fields) {
        StringBuilder all = new StringBuilder(entries);
        for (String field : fields) {
            all.append('<').append(element).append(Syntax.attribute("field", field)).append("/>");
        }
        return new FieldRule(pattern, all.toString());
    }
}
