package dev.heapsets;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Counts, for each class, the rounds in which it grew. */
final class Trend {
    private static final Tally NOTHING = new Tally(0, 0);

    private final Map<String, Integer> moreObjects = new TreeMap<>();
    private final Map<String, Integer> moreBytes = new TreeMap<>();
    private Map<String, Tally> latest;

    /** Takes the census after a round, or the one before the first. */
    void add(Map<String, Tally> census) {
        if (latest != null) {
            for (Map.Entry<String, Tally> now : census.entrySet()) {
                Tally before = latest.getOrDefault(now.getKey(), NOTHING);
                count(moreObjects, now.getKey(), now.getValue().objects() > before.objects());
                count(moreBytes, now.getKey(), now.getValue().bytes() > before.bytes());
            }
        }
        latest = census;
    }

    /** The classes that gained instances in at least so many rounds. */
    List<String> grewInObjects(int rounds) {
        return atLeast(moreObjects, rounds);
    }

    /** The classes that gained bytes in at least so many rounds. */
    List<String> grewInBytes(int rounds) {
        return atLeast(moreBytes, rounds);
    }

    private static void count(Map<String, Integer> rises, String className, boolean rose) {
        if (rose) {
            rises.put(className, rises.getOrDefault(className, 0) + 1);
        }
    }

    private static List<String> atLeast(Map<String, Integer> rises, int rounds) {
        List<String> classes = new ArrayList<>();
        for (Map.Entry<String, Integer> entry : rises.entrySet()) {
            if (entry.getValue() >= rounds) {
                classes.add(entry.getKey());
            }
        }
        return classes;
    }
}
