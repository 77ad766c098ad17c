package example;

import static dev.heapsets.HeapSets.assertNoGrowth;
import static example.Failures.fails;
import static example.Failures.refuses;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heapsets.HeapSet;
import java.io.ByteArrayOutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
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
        KnownLeaksTest.ACCEPTED.clear();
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
        assertTrue(message.startsWith("example.Session.REGISTRY: "), message);
        assertEquals(3 + 320, runs);
    }

    @Test
    void aScenarioThatKeepsNothingPassesEarly() {
        assertNoGrowth(EXAMPLES, 0, () -> runs++);
        assertEquals(40, runs);
    }

    @Test
    void moreRunsFindARarerLeak() {
        Runnable scenario = () -> {
            if (++runs % 100 == 0) {
                Session.leak(0);
            }
        };
        assertNoGrowth(EXAMPLES, 0, scenario);
        fails(() -> assertNoGrowth(1600, scenario), "static REGISTRY", "1,600 times");
        refuses(() -> assertNoGrowth(31, scenario), "at least 32 runs");
    }

    @Test
    void aCollectionThatGoesUpAndDownHidesNoLeak() {
        Random random = new Random(1);
        Runnable churn = () -> {
            Session.REGISTRY.removeIf(String.class::isInstance);
            Session.REGISTRY.addAll(Collections.nCopies(random.nextInt(100), "temporary"));
        };
        assertNoGrowth(churn);
        fails(() -> assertNoGrowth(() -> {
            churn.run();
            Session.leak(0);
        }), "static REGISTRY");
    }

    @Test
    void aLargeLeakFailsBeforeTheHeapIsFull() {
        fails(() -> assertNoGrowth(() -> Session.leak(10 << 20)), "static REGISTRY");
        assertTrue(Session.REGISTRY.size() < 12, Session.REGISTRY.size() + " runs");
    }

    @Test
    void onlyTheGivenSetCounts() {
        Session same = new Session();
        assertNoGrowth(EXAMPLES, 0, () -> Session.leak(new StringBuilder()));
        fails(() -> assertNoGrowth(EXAMPLES, 0, () -> Session.leak(same)), "static REGISTRY");
    }

    @Test
    void aKnownLeakHidesNoOther() {
        assertNoGrowth(() -> KnownLeaksTest.ACCEPTED.add(new Session()));
        String message = fails(() -> assertNoGrowth(() -> KnownLeaksTest.ACCEPTED.add(Session.leak(0).get())));
        assertTrue(message.contains("static REGISTRY") && !message.contains("ACCEPTED"), message);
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
        assertNoGrowth(recentSessions(200));
        fails(() -> assertNoGrowth(recentSessions(500)), "example.Session");
        assertNoGrowth(EXAMPLES, 500, recentSessions(500));
    }

    private static Runnable recentSessions(int capacity) {
        Deque<Session> recent = new ArrayDeque<>();
        return () -> {
            recent.add(new Session());
            if (recent.size() > capacity) {
                recent.remove();
            }
        };
    }

    @Test
    void aCacheThatFillsEverMoreSlowlyPasses() {
        Random random = new Random(7932);
        Map<Integer, Session> byKey = new HashMap<>();
        assertNoGrowth(() -> byKey.put(random.nextInt(100), new Session()));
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
                stock.subList(0, 10).clear();
            }
        }), "static REGISTRY");
    }

    @Test
    void aBatchOfChangingSizeHidesNoLeak() {
        Random random = new Random(0);
        fails(() -> assertNoGrowth(EXAMPLES, 3, () -> {
            Session.leak(0);
            latest = batch(random.nextInt(50));
        }), "static REGISTRY");
    }

    @Test
    void aFullCacheOfEntriesOfChangingSizePasses() {
        assertNoGrowth(EXAMPLES, 30, cache(new Random(0), 10));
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
