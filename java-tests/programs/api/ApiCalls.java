import dev.heapsets.HeapSet;
import dev.heapsets.HeapSets;
import dev.heapsets.Watch;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** For each order, makes every kind of call that passes objects between the Java API and the library. */
public final class ApiCalls {
    static final class Item {}

    private static final List<Object> KEPT = new ArrayList<>();

    private ApiCalls() {}

    public static void main(String[] arguments) throws Exception {
        Turns.serve(order -> {
            callAll();
            return "done";
        });
    }

    private static void callAll() {
        HeapSet items = HeapSet.objects(Item.class);
        try (Watch watch = Watch.start(items)) {
            KEPT.add(new Item());
            watch.release(KEPT.get(0));
            mustFail(watch::assertNoSurvivors);
        }
        WeakReference<Object> item = new WeakReference<>(KEPT.get(0));
        mustFail(() -> HeapSets.assertCollectable(item));
        // The library refuses this request.
        mustFail(() -> HeapSets.assertEmpty("<no-such-element/>"));
        if (HeapSets.retainedBytes(KEPT) == 0 || HeapSets.evaluateWithMembers(items).members().size() != 1) {
            throw new IllegalStateException("the item was not found");
        }
        HeapSets.advanceGeneration("next", "ApiCalls$Item");
        HeapSets.resetGenerations();
        KEPT.clear();
        HeapSets.assertCollectable(item);
    }

    private static void mustFail(Runnable check) {
        try {
            check.run();
        } catch (AssertionError | IllegalArgumentException expected) {
            return;
        }
        throw new IllegalStateException("the check passed");
    }
}
