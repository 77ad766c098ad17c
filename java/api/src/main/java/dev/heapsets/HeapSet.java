package dev.heapsets;

import dev.heapsets.internal.Syntax;
import java.util.List;

/**
 * An expression of the set language. It is immutable, and holds no reference to the objects that it selects.
 *
 * <pre>{@code objects(Session.class).and(generation("*checkout")).minus(objects(Pool.class).retained())}</pre>
 */
public final class HeapSet {
    private static final String UNNAMED = "set";
    private static final int MAX_NAME_LENGTH = 80;

    /** The name of the set in reports. */
    private final String name;
    /**
     * The XML element {@code and} or {@code or} around the content, or null. A chain such as {@code a.or(b).or(c)}
     * becomes one element, because the agent limits the depth of nesting.
     */
    private final String operator;
    private final String content;

    private HeapSet(String name, String operator, String content) {
        this.name = name;
        this.operator = operator;
        this.content = content;
    }

    /**
     * Makes a set from XML, written as in a set file.
     *
     * @param expression one element, such as {@code <objects class="shop.*"/>}; not a {@code <set>} or {@code <sets>}
     * @return its set
     */
    public static HeapSet xml(String expression) {
        if (!Syntax.isXml(expression)) {
            throw new IllegalArgumentException("this is not XML: " + expression);
        }
        return of(UNNAMED, expression);
    }

    /**
     * Selects by class.
     *
     * @param type a class or an interface; classes of the same name in other loaders count too
     * @return the instances of it and of its subtypes
     */
    public static HeapSet objects(Class<?> type) {
        return objects(nameOf(type));
    }

    /**
     * Selects by class name.
     *
     * @param pattern a name such as {@code a.B$C} or {@code int[]}, in which {@code *} matches any characters
     * @return the instances of the matching types and of their subtypes
     */
    public static HeapSet objects(String pattern) {
        return of(pattern, "<objects" + Syntax.attribute("class", pattern) + "/>");
    }

    /**
     * Selects by class, without subclasses.
     *
     * @param type a class
     * @return the objects of exactly that class
     */
    public static HeapSet exactly(Class<?> type) {
        return exactly(nameOf(type));
    }

    /**
     * Selects by class name, without subclasses.
     *
     * @param pattern as for {@link #objects(String)}
     * @return the objects whose own class matches
     */
    public static HeapSet exactly(String pattern) {
        return of(pattern, "<objects" + Syntax.attribute("class", pattern) + " subclasses=\"false\"/>");
    }

    /**
     * Selects by age.
     *
     * @param pattern matches whole names, which have the form {@code #2: description}; {@code *} matches any characters
     * @return the objects made in the matching generations
     */
    public static HeapSet generation(String pattern) {
        return of("generation " + pattern, "<generation" + Syntax.attribute("name", pattern) + "/>");
    }

    /**
     * Selects the GC roots.
     *
     * @return the objects that a GC root refers to directly
     */
    public static HeapSet roots() {
        return leaf("roots");
    }

    /**
     * Selects by reachability.
     *
     * @return the objects that a GC root reaches through strong references only
     */
    public static HeapSet strongReachable() {
        return leaf("strong-reachable");
    }

    /**
     * Selects by reachability.
     *
     * @return the objects that only weak and soft references lead to
     */
    public static HeapSet weakSoftReachable() {
        return leaf("weak-soft-reachable");
    }

    /**
     * Selects by reachability.
     *
     * @return the objects that only wait for a finalizer
     */
    public static HeapSet pendingFinalization() {
        return leaf("pending-finalization");
    }

    /**
     * Selects by reachability.
     *
     * @return the garbage that has not been collected yet
     */
    public static HeapSet unreachable() {
        return leaf("unreachable");
    }

    /**
     * Makes a complement.
     *
     * @param set the objects to leave out
     * @return all others
     */
    public static HeapSet not(HeapSet set) {
        return of(set.isSimple() ? "not " + set.name : UNNAMED, element("not", set));
    }

    /**
     * Makes an intersection.
     *
     * @param other a set
     * @return the objects that are in both
     */
    public HeapSet and(HeapSet other) {
        return join("and", other);
    }

    /**
     * Makes a union.
     *
     * @param other a set
     * @return the objects that are in either
     */
    public HeapSet or(HeapSet other) {
        return join("or", other);
    }

    /**
     * Makes a difference.
     *
     * @param other a set
     * @return the members that are not in it
     */
    public HeapSet minus(HeapSet other) {
        return and(not(other));
    }

    /**
     * Adds what the members keep alive.
     *
     * @return the members, and all objects that would be collected with them
     */
    public HeapSet retained() {
        return of(isSimple() ? "retained by " + name : UNNAMED, element("retained-objects", this));
    }

    /**
     * Follows references from the members.
     *
     * @param rules the fields to follow; with none, all
     * @return the members, and the objects reached
     */
    public HeapSet reachable(FieldRule... rules) {
        return traversal("", rules);
    }

    /**
     * Follows references from the members, through some objects only.
     *
     * @param filter the objects that may be passed through
     * @param rules the fields to follow; with none, all
     * @return those of the members and the objects reached that are in {@code filter}
     */
    public HeapSet reachableThrough(HeapSet filter, FieldRule... rules) {
        return traversal(element("object-filter", filter), rules);
    }

    /** Returns the expression as XML. */
    @Override
    public String toString() {
        return operator == null ? content : element(operator, content);
    }

    /** Selects the objects of exactly these classes. The list must not be empty. */
    static HeapSet ofClasses(List<String> names) {
        StringBuilder operands = new StringBuilder();
        for (String name : names) {
            // Kotlin allows a comma or a bar in a class name, but a pattern does not, so a star stands in for them.
            operands.append(exactly(name.replace(',', '*').replace('|', '*')));
        }
        return new HeapSet(UNNAMED, names.size() > 1 ? "or" : null, operands.toString());
    }

    static String nameOf(Class<?> type) {
        if (type.isPrimitive()) {
            throw new IllegalArgumentException("no object is of the type " + type);
        }
        Checks.recordExistingClass(type.getTypeName());
        return type.getTypeName();
    }

    String name() {
        return name;
    }

    /** Returns the XML of a whole set file, which gives the expression its name. */
    String named() {
        return Syntax.set(name, toString());
    }

    private boolean isSimple() {
        return operator == null && !name.equals(UNNAMED);
    }

    private HeapSet join(String element, HeapSet other) {
        boolean chained = element.equals(operator);
        String joined = name + " " + element + " " + other.name;
        boolean readable = (isSimple() || chained && !name.equals(UNNAMED)) && other.isSimple()
                && joined.length() <= MAX_NAME_LENGTH;
        return new HeapSet(readable ? joined : UNNAMED, element, (chained ? content : toString()) + other);
    }

    private HeapSet traversal(String objectFilter, FieldRule[] rules) {
        StringBuilder fields = new StringBuilder();
        for (FieldRule rule : rules) {
            fields.append(rule);
        }
        String parts = element("from", this) + objectFilter + (rules.length > 0 ? element("field-filter", fields) : "");
        return of(isSimple() ? "reachable from " + name : UNNAMED, element("reachable-objects", parts));
    }

    private static HeapSet of(String name, String xml) {
        return new HeapSet(name, null, xml);
    }

    private static HeapSet leaf(String element) {
        return of(element, "<" + element + "/>");
    }

    private static String element(String name, Object content) {
        return "<" + name + ">" + content + "</" + name + ">";
    }
}
