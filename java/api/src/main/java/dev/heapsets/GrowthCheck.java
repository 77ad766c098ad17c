package dev.heapsets;

import dev.heapsets.internal.Console;
import dev.heapsets.internal.Failure;
import dev.heapsets.internal.Json;
import dev.heapsets.internal.Skipping;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Repeats a scenario, and has the agent capture the heap between rounds of it. The agent compares the captures by
 * holder, as {@code heapsets watch} does, and says after each how many more runs it needs.
 */
final class GrowthCheck {
    static final int WARM_UPS = 3;
    static final int MAX_RUNS = 320;
    /** The shortest rounds have 1/32 of the runs, which must be at least one run. */
    private static final int LOWEST_MAX_RUNS = 32;
    /** The extra round that finds allocation sites has 1/8 as many runs as all the rounds before it. */
    private static final int SITES_DIVISOR = 8;

    private final long timeline = Request.newTimeline();
    private final HeapSet set;
    private final int maxRuns;
    private long runs;

    private GrowthCheck(HeapSet set, int maxRuns) {
        this.set = Objects.requireNonNull(set, "the set is null");
        this.maxRuns = maxRuns;
    }

    /**
     * The scenario is a parameter of each method and never a field. The agent ignores references from this class, so it
     * would not count the objects that the scenario holds.
     */
    static void check(HeapSet set, int warmUps, int maxRuns, Runnable scenario, boolean allocations) {
        Objects.requireNonNull(scenario, "the scenario is null");
        if (warmUps < 0) {
            throw new IllegalArgumentException("the number of warm-ups cannot be negative: " + warmUps);
        }
        if (maxRuns < LOWEST_MAX_RUNS) {
            throw new IllegalArgumentException(
                    "it takes at least " + LOWEST_MAX_RUNS + " runs to tell growth, not " + maxRuns);
        }
        GrowthCheck growth = new GrowthCheck(set, maxRuns);
        if (Skipping.endsCheck()) {
            return;
        }
        Native.require();
        repeat(scenario, warmUps);
        try {
            growth.judge(scenario, allocations || Request.alwaysWantsAllocations());
        } finally {
            new Request().command("generation-reset").timeline(growth.timeline).send();
        }
        Request.keepAlive(scenario);
    }

    private void judge(Runnable scenario, boolean allocations) {
        Json round = runRound(scenario, 0);
        while (round.get("next_runs").number() > 0) {
            round = runRound(scenario, round.get("next_runs").number());
        }
        if (round.get("growth").items().isEmpty()) {
            return;
        }
        if (allocations) {
            new Request().option("generation", "last round").timeline(timeline).allocations(true)
                    .sets(elementsOf(round).and(HeapSet.generation("*: last round"))).send();
            Json withSites = runRound(scenario, Math.max(1, runs / SITES_DIVISOR));
            round = withSites.get("growth").items().isEmpty() ? round : withSites;
        }
        String text = round.get("text").text().trim();
        throw Failure.of(text, Console.cut(text));
    }

    /** The collection lets weak maps and cleaners release their entries, which would otherwise look like growth. */
    private Json runRound(Runnable scenario, long times) {
        repeat(scenario, times);
        runs += times;
        Request capture = Request.dump().option("paths", "0").sets(set).timeline(timeline).afterCollection();
        return Checks.conclusive(capture.round(runs, maxRuns)).round();
    }

    private static void repeat(Runnable scenario, long times) {
        for (long time = 0; time < times; time++) {
            scenario.run();
        }
    }

    /** Returns the instances of the classes on the paths of what has grown, from the collection down. */
    private static HeapSet elementsOf(Json round) {
        List<String> classes = new ArrayList<>();
        for (Json entry : round.get("growth").items()) {
            List<Json> steps = entry.get("path").get("steps").items();
            Json first = entry.get("entries_step");
            int start = first.isNull() ? Math.max(0, steps.size() - 1) : (int) first.number();
            steps.subList(start, steps.size()).forEach(step -> classes.add(step.get("target").text()));
            classes.add(entry.get("path").get("class").text());
        }
        return HeapSet.ofClasses(classes);
    }
}
