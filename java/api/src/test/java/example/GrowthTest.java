package example;

import static dev.heapsets.HeapSets.assertNoGrowth;
import static example.Failures.fails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.heapsets.HeapSet;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class GrowthTest {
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
        assertNoGrowth(HeapSet.objects("example.*"), 50, scenario);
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

    private static Runnable hoarder() {
        List<Session> hoard = new ArrayList<>();
        return () -> hoard.add(new Session());
    }

    private static final class Once {}

    private static final class Replaced {}
}
