package dev.heapsets;

import dev.heapsets.internal.Json;
import java.util.ArrayList;
import java.util.List;

/** A group of members that are held in the same way, and the references from a GC root to one of them. */
public final class RootPath {
    private final Json path;

    RootPath(Json path) {
        this.path = path;
    }

    /**
     * Counts the members that are held this way.
     *
     * @return their number
     */
    public long objects() {
        return path.get("objects").number();
    }

    /**
     * Names the members' class.
     *
     * @return its binary name; for generated classes of several names, a pattern such as {@code Script_*}
     */
    public String className() {
        return path.get("class").text();
    }

    /**
     * Identifies the path, so that it can be recognized in other reports.
     *
     * @return eight hex digits, as in reports
     */
    public String signature() {
        return path.get("signature").text();
    }

    /**
     * Lists the references.
     *
     * @return a new list, from the root down
     */
    public List<Step> steps() {
        List<Step> steps = new ArrayList<>();
        for (Json step : path.get("steps").items()) {
            steps.add(new Step(step));
        }
        return steps;
    }

    /** Returns the path on one line. */
    @Override
    public String toString() {
        StringBuilder line = new StringBuilder();
        for (Step step : steps()) {
            line.append(step).append(" -> ");
        }
        return line.append(className()).toString();
    }

    /** One reference of a path. */
    public static final class Step {
        private final Json step;

        Step(Json step) {
            this.step = step;
        }

        /**
         * Names the holder's class.
         *
         * @return its binary name; for a static field, that of the declaring class
         */
        public String className() {
            return step.get("class").text();
        }

        /**
         * Says what sort of reference this is.
         *
         * @return a kind of the JSON report, such as {@code field}, {@code static-field} or {@code local}
         */
        public String kind() {
            return step.get("kind").text();
        }

        /**
         * Names the field.
         *
         * @return its name, or null if the reference is not a field
         */
        public String field() {
            return step.get("field").text();
        }

        /**
         * Names the method of a stack frame.
         *
         * @return its class and name, or null if the reference is not on a thread stack
         */
        public String method() {
            return step.get("method").text();
        }

        /**
         * Says where a collection or array has the object that this step leads to.
         *
         * @return a slot of the JSON report, such as {@code key} or {@code value}, or null if the step goes through
         *     no collection
         */
        public String slot() {
            return step.get("slot").text();
        }

        /** Returns the class and the field, or the class and the kind. It marks the step to a map's key. */
        @Override
        public String toString() {
            String place = method() == null ? kind() : kind() + " in " + method();
            String reference = field() == null ? " (" + place + ")" : "." + field();
            return className() + reference + ("key".equals(slot()) ? " (key)" : "");
        }
    }
}
