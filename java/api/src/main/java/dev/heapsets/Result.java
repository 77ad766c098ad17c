package dev.heapsets;

import dev.heapsets.internal.Json;
import dev.heapsets.internal.Response;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The figures of one set in one capture of the heap. They cover all members, including weakly reachable ones, which any
 * garbage collection may remove. For stable figures, intersect the set with {@link HeapSet#strongReachable()}.
 */
public final class Result {
    private final Response response;
    private final int index;
    private final Json set;

    Result(Response response, int index) {
        this.response = response;
        this.index = index;
        this.set = response.sets().get(index);
    }

    /**
     * Names the set.
     *
     * @return its name in reports
     */
    public String name() {
        return set.get("name").text();
    }

    /**
     * Counts the members.
     *
     * @return their number
     */
    public long objects() {
        return set.get("objects").number();
    }

    /**
     * Measures the members.
     *
     * @return their shallow size
     */
    public long bytes() {
        return set.get("bytes").number();
    }

    /**
     * Measures what the members keep alive.
     *
     * @return the retained size: the bytes of the members and of all objects that only they keep alive
     */
    public long retainedBytes() {
        return set.get("retained_bytes").number();
    }

    /**
     * Compares the set with the budget that it declares.
     *
     * @return the verdict
     */
    public Verdict verdict() {
        return Verdict.valueOf(set.get("verdict").text().toUpperCase(Locale.ROOT));
    }

    /**
     * Groups the members by class.
     *
     * @return a new map from class names, the largest in bytes first
     */
    public Map<String, Tally> classes() {
        return tallies("classes");
    }

    /**
     * Groups the members by generation.
     *
     * @return a new map from the names of generations, the oldest first
     */
    public Map<String, Tally> generations() {
        return tallies("generations");
    }

    /**
     * Says what holds the members.
     *
     * @return a new list with one path for each group of members that are held in the same way, up to the limit
     *     on paths
     */
    public List<RootPath> paths() {
        List<RootPath> paths = new ArrayList<>();
        for (Json path : set.get("paths").items()) {
            paths.add(new RootPath(path));
        }
        return paths;
    }

    /**
     * Lists the warnings about the capture and its sets, such as a class name that matches nothing.
     *
     * @return a new list of messages
     */
    public List<String> warnings() {
        return response.warningTexts();
    }

    /**
     * Returns the members themselves. This result and the list keep them alive, but later captures ignore those
     * references.
     *
     * @return an unmodifiable list, in no particular order
     * @throws IllegalStateException unless the result is from {@link HeapSets#evaluateWithMembers(HeapSet)}
     */
    public List<Object> members() {
        List<Object> members = response.members();
        if (members == null) {
            throw new IllegalStateException("the members were not fetched; use HeapSets.evaluateWithMembers");
        }
        return members;
    }

    /** Returns the set's part of the text report, with its paths. */
    @Override
    public String toString() {
        return response.text(index);
    }

    private Map<String, Tally> tallies(String key) {
        Map<String, Tally> tallies = new LinkedHashMap<>();
        for (Json part : set.get(key).items()) {
            tallies.put(part.get("name").text(), new Tally(part.get("objects").number(), part.get("bytes").number()));
        }
        return tallies;
    }
}
