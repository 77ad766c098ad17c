package dev.heapsets;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;

/** A series of counts by class. A step is the change from one count to the next. */
final class Trend {
    private static final Tally NOTHING = new Tally(0, 0);

    private final List<Map<String, Tally>> counts = new ArrayList<>();

    void add(Map<String, Tally> count) {
        counts.add(count);
    }

    int steps() {
        return counts.size() - 1;
    }

    Tally at(int position, String className) {
        return counts.get(position).getOrDefault(className, NOTHING);
    }

    /**
     * Returns the classes for which {@code test} accepts the tallies before and after a step, in at least
     * {@code minSteps} steps.
     */
    Set<String> classes(int minSteps, BiPredicate<Tally, Tally> test) {
        Set<String> classes = new TreeSet<>();
        counts.forEach(count -> classes.addAll(count.keySet()));
        classes.removeIf(name -> {
            int passed = 0;
            for (int step = 1; step <= steps(); step++) {
                passed += test.test(at(step - 1, name), at(step, name)) ? 1 : 0;
            }
            return passed < minSteps;
        });
        return classes;
    }

    /** Returns how many bytes a class has gained since the count at {@code position}. */
    long gainSince(int position, String className) {
        return at(steps(), className).bytes() - at(position, className).bytes();
    }

    /** Returns how many bytes a class has lost, summed over the steps in which its size fell. */
    long losses(String className) {
        long lost = 0;
        for (int step = 1; step <= steps(); step++) {
            lost += Math.max(0, at(step - 1, className).bytes() - at(step, className).bytes());
        }
        return lost;
    }
}
