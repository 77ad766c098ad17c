package example;

import static dev.heapsets.HeapSets.assertNoGrowth;
import static example.Failures.fails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.heapsets.HeapSet;
import java.io.ByteArrayOutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class GrowthTest {
    private static final HeapSet EXAMPLES = HeapSet.objects("example.*");

    private int runs;
    private Object latest;
    private String journal = "";

    @AfterEach
    void forget() {
        Session.REGISTRY.clear();
    }

    @Test
    void onlyWhatGrowsOnEveryRoundIsReported() {
        String message = fails(() -> assertNoGrowth(() -> {
            Session.leak(10);
            latest = new Replaced();
            if (++runs == 9) {
                Session.leak(new Once());
            }
        }), "grows on every round", "example.Session", "static REGISTRY");
        assertFalse(message.contains("Once") || message.contains("Replaced"), message);
        assertEquals(13, runs);
    }

    @Test
    void cachesPassWheneverTheyAreFilled() {
        assertNoGrowth(() -> {
            latest = new Replaced();
            if (++runs <= 6 || runs == 10) {
                Session.leak(new Once());
            }
        });
    }

    @Test
    void aBoundedCachePassesOnceItIsFull() {
        Deque<Session> recent = new ArrayDeque<>();
        Runnable scenario = () -> {
            recent.add(new Session());
            if (recent.size() > 50) {
                recent.remove();
            }
        };
        fails(() -> assertNoGrowth(scenario), "example.Session");
        assertNoGrowth(EXAMPLES, 50, scenario);
    }

    @Test
    void aWeakTablePasses() {
        Map<Object, Session> table = new WeakHashMap<>();
        assertNoGrowth(() -> table.put(new Object(), new Session()));
    }

    @Test
    void whatOnlyTheScenarioHoldsCounts() {
        fails(() -> assertNoGrowth(hoarder()), "example.Session");
    }

    @Test
    void anArrayThatSwellsIsGrowth() {
        fails(() -> assertNoGrowth(() -> journal = journal.concat("one more line")), "journal");
    }

    @Test
    void objectsThatGoMeanwhileHideNoLeak() {
        List<Session> stock = new ArrayList<>();
        for (int count = 0; count < 1000; count++) {
            stock.add(new Session());
        }
        fails(() -> assertNoGrowth(() -> {
            Session.leak(0);
            if (++runs % 5 == 0) {
                stock.subList(0, 400).clear();
            }
        }), "static REGISTRY");
    }

    @Test
    void aBatchOfChangingSizeHidesNoLeak() {
        for (int seed = 0; seed < 5; seed++) {
            Random random = new Random(seed);
            fails(() -> assertNoGrowth(EXAMPLES, 3, () -> {
                Session.leak(0);
                latest = batch(random.nextInt(50));
            }), "static REGISTRY");
        }
    }

    @Test
    void aFullCacheOfEntriesOfChangingSizePasses() {
        for (int seed = 0; seed < 5; seed++) {
            assertNoGrowth(EXAMPLES, 30, cache(new Random(seed), 10));
        }
    }

    @Test
    void aFullCacheHidesNoLeakOfItsClass() {
        Runnable cache = cache(new Random(), 1);
        fails(() -> assertNoGrowth(EXAMPLES, 30, () -> {
            cache.run();
            Session.leak(0);
        }), "static REGISTRY");
    }

    @Test
    void aBufferThatKeepsDoublingIsGrowth() {
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        fails(() -> assertNoGrowth(() -> log.write(new byte[10_000], 0, 10_000)), "buf");
        Random random = new Random(1);
        assertNoGrowth(() -> latest = new byte[random.nextInt(100_000)]);
    }

    private static Runnable cache(Random random, int largestEntry) {
        Deque<Object> entries = new ArrayDeque<>();
        return () -> {
            entries.add(batch(1 + random.nextInt(largestEntry)));
            if (entries.size() > 20) {
                entries.remove();
            }
        };
    }

    private static Object batch(int size) {
        return Stream.generate(Session::new).limit(size).toArray();
    }

    private static Runnable hoarder() {
        List<Session> hoard = new ArrayList<>();
        return () -> hoard.add(new Session());
    }

    private static final class Once {}

    private static final class Replaced {}
}
