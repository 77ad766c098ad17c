package dev.heapsets;

import java.util.List;
import java.util.Objects;

/**
 * Finds what grows on every round of a scenario, in two phases.
 *
 * <p>The first only counts by class, which is cheap, and yields suspects. The second gives each round a generation
 * and a collection, so that weak tables and cleaners can let go. A class grows if it has survivors from every round
 * and mostly rose in number, which a full cache that evicts does not; or if it rose in bytes every time, as an array
 * does that is copied into a longer one. Unrelated objects that go in a round or two therefore hide no leak.
 */
final class Growth {
    static final int WARM_UPS = 3;
    private static final int SURVEY_ROUNDS = 4;
    private static final int PROOF_ROUNDS = 6;

    private final long timeline = Request.newTimeline();
    private HeapSet watched;
    private Trend trend;

    private Growth(HeapSet set) {
        watched = set.and(HeapSet.strongReachable());
    }

    /** The scenario is passed from frame to frame, since what only a field of this class held would not count. */
    static void check(HeapSet set, int warmUps, Runnable scenario) {
        Objects.requireNonNull(scenario, "the scenario is null");
        if (warmUps < 0) {
            throw new IllegalArgumentException("the number of warm-ups cannot be negative: " + warmUps);
        }
        Native.require();
        Growth growth = new Growth(set);
        for (int run = 0; run < warmUps; run++) {
            scenario.run();
        }
        if (growth.survey(scenario)) {
            growth.prove(scenario);
        }
        Request.keepAlive(scenario);
    }

    /** Returns whether there are suspects, and narrows the watch to them. */
    private boolean survey(Runnable scenario) {
        trend = new Trend();
        count(Request.dump());
        for (int round = 1; round <= SURVEY_ROUNDS; round++) {
            scenario.run();
            count(Request.dump());
        }
        List<String> suspects = trend.grewInObjects(SURVEY_ROUNDS / 2);
        suspects.addAll(trend.grewInBytes(SURVEY_ROUNDS / 2));
        if (!suspects.isEmpty()) {
            watched = watched.and(HeapSet.ofClasses(suspects));
        }
        return !suspects.isEmpty();
    }

    private void prove(Runnable scenario) {
        trend = new Trend();
        count(Request.dump().afterCollection());
        try {
            for (int round = 1; round <= PROOF_ROUNDS; round++) {
                new Request().option("generation", "round " + round).sets(watched.and(HeapSet.generation("*round *")))
                        .timeline(timeline).send();
                scenario.run();
                count(Request.dump().afterCollection());
            }
            HeapSet growing = growing();
            if (growing != null) {
                Judge.enforce("The heap grows on every round of the scenario.",
                        Request.dump().xml("growing", growing.toString()).timeline(timeline).budget("max_objects", 0));
            }
        } finally {
            new Request().command("generation-reset").timeline(timeline).send();
        }
    }

    private void count(Request request) {
        trend.add(Judge.checkedResults(request.option("paths", "0").sets(watched)).get(0).classes());
    }

    /** The objects that show the growth, or null if there is none. */
    private HeapSet growing() {
        Request request = Request.dump().option("paths", "0").timeline(timeline);
        for (int round = 1; round <= PROOF_ROUNDS; round++) {
            request.xml("round " + round, watched.and(round(round)).toString());
        }
        List<Result> rounds = Judge.results(request);
        List<String> piling = trend.grewInObjects(PROOF_ROUNDS / 2);
        for (Result round : rounds) {
            piling.retainAll(round.classes().keySet());
        }
        List<String> swelling = trend.grewInBytes(PROOF_ROUNDS);
        swelling.removeAll(piling);

        // Of the classes that pile up, the last round also has the objects that each round replaces.
        HeapSet last = round(PROOF_ROUNDS);
        HeapSet growing = piling.isEmpty() ? null : HeapSet.ofClasses(piling).minus(last);
        if (!swelling.isEmpty()) {
            HeapSet swollen = HeapSet.ofClasses(swelling).and(last);
            growing = growing == null ? swollen : growing.or(swollen);
        }
        return growing == null ? null : watched.and(HeapSet.generation("*round *")).and(growing);
    }

    private static HeapSet round(int round) {
        return HeapSet.generation("*: round " + round);
    }
}
