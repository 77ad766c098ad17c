package dev.heapsets;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Finds what grows on every round of a scenario.
 *
 * <p>A survey only counts by class, which is cheap, and yields suspects. The proof gives each round a generation and a
 * collection, so that weak tables and cleaners can let go. It goes by age, since numbers alone rise and fall by chance:
 * a leak and a full cache both have survivors from every round, but only in the cache do older objects die each time.
 */
final class Growth {
    static final int WARM_UPS = 3;
    private static final int SURVEY_ROUNDS = 4;
    private static final int PROOF_ROUNDS = 6;
    /** No number rises by chance in every one of these. */
    private static final int LONG_PROOF_ROUNDS = 20;
    private static final int DOUBLINGS = 3;
    /** Arrays that gain more than this for each new one among them may be buffers that were enlarged. */
    private static final int SMALL_ARRAY_BYTES = 256;

    private final long timeline = Request.newTimeline();
    private final Trend survey = new Trend();
    /** By round of the proof: all objects, those from before that round, and those from before the one before. */
    private final Trend all = new Trend();
    private final Trend aged = new Trend();
    private final Trend old = new Trend();
    private HeapSet watched;
    private int round;
    private long runs;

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
        growth.run(scenario, warmUps);
        if (growth.survey(scenario)) {
            growth.prove(scenario);
        }
        Request.keepAlive(scenario);
    }

    private void run(Runnable scenario, long times) {
        for (long time = 0; time < times; time++) {
            scenario.run();
        }
        runs += times;
    }

    /** Returns whether there are suspects, and narrows the watch to them. */
    private boolean survey(Runnable scenario) {
        for (int count = 0; count <= SURVEY_ROUNDS; count++) {
            run(scenario, Math.min(count, 1));
            survey.add(Judge.checkedResults(Request.dump().option("paths", "0").sets(watched)).get(0).classes());
        }
        Set<String> suspects = survey.classes(SURVEY_ROUNDS / 2, (before, after) -> before.bytes() != after.bytes());
        suspects.addAll(buffers());
        if (!suspects.isEmpty()) {
            watched = watched.and(of(suspects));
        }
        return !suspects.isEmpty();
    }

    private void prove(Runnable scenario) {
        try {
            while (round < PROOF_ROUNDS) {
                playRound(scenario, 1);
            }
            HeapSet growing = growing(scenario);
            if (growing != null) {
                Judge.enforce("The heap grows on every round of the scenario.", Request.dump()
                        .xml("growing", watched.and(growing).toString()).timeline(timeline).budget("max_objects", 0));
            }
        } finally {
            new Request().command("generation-reset").timeline(timeline).send();
        }
    }

    private void playRound(Runnable scenario, long times) {
        round++;
        new Request().option("generation", "round " + round).sets(watched.and(made(round))).timeline(timeline).send();
        run(scenario, times);
        HeapSet earlier = watched.minus(made(round));
        List<Result> counts = Judge.results(Request.dump().option("paths", "0").timeline(timeline).afterCollection()
                .xml("all", watched.toString())
                .xml("aged", earlier.toString())
                .xml("old", (round == 1 ? earlier : earlier.minus(made(round - 1))).toString()));
        all.add(counts.get(0).classes());
        aged.add(counts.get(1).classes());
        old.add(counts.get(2).classes());
    }

    /** The objects that show the growth, or null if there is none. */
    private HeapSet growing(Runnable scenario) {
        Set<String> lasting = withSurvivorsOfEveryRound();
        Set<String> piling = rising(aged);
        piling.retainAll(lasting);
        lasting.removeIf(this::mostlyLosesOldObjects);
        // An array that is copied into a longer one each time.
        Set<String> swelling = all.classes(all.steps(), (before, after) -> after.bytes() > before.bytes());
        swelling.removeIf(name -> !name.endsWith("[]") || lasting.contains(name));

        // Where old objects die too, only a number that never stops rising is a leak.
        while (lasting.isEmpty() && !(piling.isEmpty() && swelling.isEmpty()) && round < LONG_PROOF_ROUNDS) {
            playRound(scenario, 1);
            piling.retainAll(rising(aged));
            swelling.retainAll(all.classes(all.steps(), (before, after) -> after.bytes() > before.bytes()));
        }
        Set<String> leaking = lasting.isEmpty() ? piling : lasting;
        if (!leaking.isEmpty()) {
            // The last round also has the objects that each round replaces.
            return of(leaking).and(HeapSet.generation("*: round *")).minus(made(round));
        }
        Set<String> arrays = swelling.isEmpty() ? enlargedAgainAndAgain(scenario) : swelling;
        return arrays.isEmpty() ? null : of(arrays).and(made(round));
    }

    private Set<String> withSurvivorsOfEveryRound() {
        Request request = Request.dump().option("paths", "0").timeline(timeline);
        for (int each = 1; each <= round; each++) {
            request.xml("round " + each, watched.and(made(each)).toString());
        }
        Set<String> classes = all.classes(0, (before, after) -> true);
        Judge.results(request).forEach(survivors -> classes.retainAll(survivors.classes().keySet()));
        return classes;
    }

    private boolean mostlyLosesOldObjects(String className) {
        int losses = 0;
        for (int step = 1; step <= aged.steps(); step++) {
            losses += old.at(step, className).objects() < aged.at(step - 1, className).objects() ? 1 : 0;
        }
        return 2 * losses > aged.steps();
    }

    /** A buffer that fills steadily is enlarged ever more rarely, but by more, and whenever the runs double. */
    private Set<String> enlargedAgainAndAgain(Runnable scenario) {
        Set<String> buffers = buffers();
        buffers.removeIf(name -> 8 * (survey.losses(name) + all.losses(name)) >= survey.gainSince(0, name));
        int start = all.steps();
        for (int doubling = 0; doubling < DOUBLINGS && !buffers.isEmpty(); doubling++) {
            long times = runs;
            playRound(scenario, times);
            buffers.removeIf(name -> all.gainSince(all.steps() - 1, name) < times);
        }
        buffers.removeIf(name -> all.gainSince(start, name) < 4 * survey.gainSince(0, name));
        return buffers;
    }

    private Set<String> buffers() {
        return survey.classes(1, (before, after) ->
                after.bytes() - before.bytes() > SMALL_ARRAY_BYTES * Math.max(0, after.objects() - before.objects()));
    }

    private static Set<String> rising(Trend trend) {
        return trend.classes(trend.steps(), (before, after) -> after.objects() > before.objects());
    }

    private static HeapSet of(Set<String> classes) {
        return HeapSet.ofClasses(new ArrayList<>(classes));
    }

    private static HeapSet made(int round) {
        return HeapSet.generation("*: round " + round);
    }
}
