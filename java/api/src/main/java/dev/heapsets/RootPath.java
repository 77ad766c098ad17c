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
         * Returns the class and the field, or the class and the kind. It also names the method of a stack frame, and
         * says whether the step leads to a key or a value of a map.
         */
        @Override
        public String toString() {
            String method = step.get("method").text();
            String slot = step.get("slot").text();
            String reference = field() != null ? "." + field()
                    : " (" + kind() + (method == null ? "" : " in " + method) + ")";
            return className() + reference + ("key".equals(slot) || "value".equals(slot) ? "[" + slot + "]" : "");
        }
    }
}
