package dev.heapsets;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Finds objects that accumulate each time a scenario runs. It works in two phases.
 *
 * <p>The <em>survey</em> is cheap. It counts objects by class after each run, and the classes whose size keeps changing
 * are the suspects. If there are none, the check passes.
 *
 * <p>The <em>proof</em> looks only at the suspects. Each round opens a new generation, runs the scenario, and runs the
 * garbage collector, so that weak maps and cleaners can release their entries. Counts alone rise and fall by chance, so
 * the proof also uses the ages of objects. In this example each round adds an object to a list, and replaces one entry
 * of a full cache:
 *
 * <pre>
 *                after round 3            after round 4
 * leaking list   old, r1, r2, r3          old, r1, r2, r3, r4
 * full cache     old, old, r1, r2, r3     old, r1, r2, r3, r4
 * </pre>
 *
 * <p>Both have survivors from every round, but only the cache loses an old object each time. So only the list is
 * reported.
 */
final class GrowthCheck {
    static final int WARM_UPS = 3;
    private static final int SURVEY_ROUNDS = 4;
    private static final int PROOF_ROUNDS = 6;
    /** A count that rises in each of this many rounds does not rise by chance. */
    private static final int LONG_PROOF_ROUNDS = 20;
    /** How many times the number of runs is doubled, to see whether a buffer is enlarged again. */
    private static final int DOUBLINGS = 3;
    /** If a class gains more than this many bytes for each new object, a buffer may have been enlarged. */
    private static final int SMALL_ARRAY_BYTES = 256;

    private final long timeline = Request.newTimeline();
    private final Trend survey = new Trend();
    /** The counts of all watched objects after each round of the proof. */
    private final Trend all = new Trend();
    /** Like {@link #all}, but without the objects made in that round. */
    private final Trend aged = new Trend();
    /** Like {@link #all}, but without the objects made in that round or the previous one. */
    private final Trend old = new Trend();
    private final boolean allocations;
    private HeapSet watched;
    private int round;
    private long runs;

    private GrowthCheck(HeapSet set, boolean allocations) {
        this.allocations = allocations;
        watched = set.and(HeapSet.strongReachable());
    }

    /**
     * The scenario is a parameter of each method and never a field. The agent ignores references from this class, so it
     * would not count the objects that the scenario holds.
     */
    static void check(HeapSet set, int warmUps, Runnable scenario, boolean allocations) {
        Objects.requireNonNull(scenario, "the scenario is null");
        if (warmUps < 0) {
            throw new IllegalArgumentException("the number of warm-ups cannot be negative: " + warmUps);
        }
        Native.require();
        GrowthCheck growth = new GrowthCheck(set, allocations);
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

    /** Returns whether there are suspects. If so, only their classes are watched from now on. */
    private boolean survey(Runnable scenario) {
        for (int count = 0; count <= SURVEY_ROUNDS; count++) {
            run(scenario, Math.min(count, 1));
            survey.add(Checks.checkedResults(Request.dump().option("paths", "0").sets(watched)).get(0).classes());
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
                runRound(scenario, 1);
            }
            HeapSet growing = growing(scenario);
            if (growing != null) {
                Checks.assertBudgets("The heap grows on every round of the scenario.", Request.dump()
                        .xml("growing", watched.and(growing).toString()).timeline(timeline).budget("max_objects", 0));
            }
        } finally {
            new Request().command("generation-reset").timeline(timeline).send();
        }
    }

    private void runRound(Runnable scenario, long times) {
        round++;
        new Request().option("generation", "round " + round).sets(watched.and(madeInRound(round)))
                .timeline(timeline).allocations(allocations).send();
        run(scenario, times);
        HeapSet earlier = watched.minus(madeInRound(round));
        List<Result> counts = Checks.results(Request.dump().option("paths", "0").timeline(timeline).afterCollection()
                .xml("all", watched.toString())
                .xml("aged", earlier.toString())
                .xml("old", (round == 1 ? earlier : earlier.minus(madeInRound(round - 1))).toString()));
        all.add(counts.get(0).classes());
        aged.add(counts.get(1).classes());
        old.add(counts.get(2).classes());
    }

    /** Returns the objects to report as growth, or null if nothing grows. It may run more rounds to decide. */
    private HeapSet growing(Runnable scenario) {
        Set<String> surviving = withSurvivorsOfEveryRound();
        Set<String> accumulating = rising(aged);
        accumulating.retainAll(surviving);
        surviving.removeIf(this::mostlyLosesOldObjects);
        // These arrays are copied into longer ones in every round, so their size rises but their number does not.
        Set<String> lengthening = all.classes(all.steps(), (before, after) -> after.bytes() > before.bytes());
        lengthening.removeIf(name -> !name.endsWith("[]") || surviving.contains(name));

        // If old objects of a class die too, it leaks only if its count rises in every round of a longer proof.
        while (surviving.isEmpty() && !(accumulating.isEmpty() && lengthening.isEmpty()) && round < LONG_PROOF_ROUNDS) {
            runRound(scenario, 1);
            accumulating.retainAll(rising(aged));
            lengthening.retainAll(all.classes(all.steps(), (before, after) -> after.bytes() > before.bytes()));
        }
        Set<String> leaking = surviving.isEmpty() ? accumulating : surviving;
        if (!leaking.isEmpty()) {
            // The last round is left out, because it also has objects that the next round would replace.
            return of(leaking).and(HeapSet.generation("*: round *")).minus(madeInRound(round));
        }
        Set<String> arrays = lengthening.isEmpty() ? growingBuffers(scenario) : lengthening;
        return arrays.isEmpty() ? null : of(arrays).and(madeInRound(round));
    }

    private Set<String> withSurvivorsOfEveryRound() {
        Request request = Request.dump().option("paths", "0").timeline(timeline);
        for (int each = 1; each <= round; each++) {
            request.xml("round " + each, watched.and(madeInRound(each)).toString());
        }
        Set<String> classes = all.classes(0, (before, after) -> true);
        Checks.results(request).forEach(survivors -> classes.retainAll(survivors.classes().keySet()));
        return classes;
    }

    private boolean mostlyLosesOldObjects(String className) {
        int losses = 0;
        for (int step = 1; step <= aged.steps(); step++) {
            losses += old.at(step, className).objects() < aged.at(step - 1, className).objects() ? 1 : 0;
        }
        return 2 * losses > aged.steps();
    }

    /**
     * Returns the classes of buffers that keep growing. A buffer such as a {@code StringBuilder} doubles when it is
     * full, so most rounds do not change its size. But if it leaks, it grows whenever the number of runs is doubled.
     */
    private Set<String> growingBuffers(Runnable scenario) {
        Set<String> buffers = buffers();
        buffers.removeIf(name -> 8 * (survey.losses(name) + all.losses(name)) >= survey.gainSince(0, name));
        int start = all.steps();
        for (int doubling = 0; doubling < DOUBLINGS && !buffers.isEmpty(); doubling++) {
            long times = runs;
            runRound(scenario, times);
            buffers.removeIf(name -> all.gainSince(all.steps() - 1, name) < times);
        }
        buffers.removeIf(name -> all.gainSince(start, name) < 4 * survey.gainSince(0, name));
        return buffers;
    }

    /** Returns the classes that, in some step of the survey, gained more bytes than small new objects explain. */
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

    private static HeapSet madeInRound(int round) {
        return HeapSet.generation("*: round " + round);
    }
}
