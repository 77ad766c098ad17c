package example;

import static dev.heapsets.HeapSet.objects;
import static dev.heapsets.HeapSets.assertNoGrowth;
import static dev.heapsets.HeapSets.assertNoGrowthWithAllocations;
import static example.Failures.fails;
import static example.Failures.says;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.heapsets.Watch;
import dev.heapsets.junit.NoLeaks;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A failure says where its survivors were made. On JDK 8 it says why it cannot. */
class AllocationsTest {
    private static final boolean CAN_SAMPLE = !System.getProperty("java.version").startsWith("1.");
    private static volatile Object sink;

    @AfterEach
    void forget() {
        Session.REGISTRY.clear();
        System.clearProperty("heapsets.allocations");
    }

    /** Leaks one session amid many that die, and returns the frame that has made it. */
    private static String leakAmongOthers() {
        dropSome();
        StackTraceElement here = leak(new Session());
        dropSome();
        return "made at example.AllocationsTest.leakAmongOthers(AllocationsTest.java:" + here.getLineNumber() + "): ";
    }

    private static StackTraceElement leak(Object object) {
        Session.leak(object);
        return new Throwable().getStackTrace()[1];
    }

    private static void dropSome() {
        for (int i = 0; i < 100; i++) {
            sink = new Session();
        }
        sink = null;
    }

    private static void assertNames(String site, String message) {
        assertEquals(CAN_SAMPLE, message.contains(site), message);
        assertEquals(!CAN_SAMPLE, message.contains("needs JDK 11 or later"), message);
        assertFalse(message.contains("dropSome"), message);
    }

    @Test
    void aWatchNamesTheLineOfItsOneSurvivorEachTime() {
        for (int i = 0; i < 10; i++) {
            try (Watch watch = Watch.startWithAllocations(objects(Session.class))) {
                assertNames(leakAmongOthers() + "1 object", fails(watch::assertNoSurvivors));
            }
        }
    }

    @Test
    void aThreadThatTheTestStartsIsSampledFromItsFirstObject() {
        try (Watch watch = Watch.startWithAllocations(objects("example.Sess*"))) {
            String site = CompletableFuture.supplyAsync(AllocationsTest::leakAmongOthers,
                    task -> new Thread(task).start()).join();
            assertNames(site + "1 object", fails(watch::assertNoSurvivors));
        }
    }

    @Test
    void growthNamesTheLineThatGrows() {
        String site = leakAmongOthers();
        assertNames(site, fails(() -> assertNoGrowthWithAllocations(AllocationsTest::leakAmongOthers)));
        assertNoGrowthWithAllocations(objects(Session.class), 1, AllocationsTest::dropSome);
    }

    @Test
    void withoutTheOptInNothingIsSampled() {
        Watch.startWithAllocations(objects(Session.class)).close();
        String message = fails(() -> assertNoGrowth(objects(Session.class), 1, AllocationsTest::leakAmongOthers));
        assertFalse(message.contains("made at") || message.contains("allocation site"), message);
    }

    @Test
    void theSystemPropertyOptsIn() {
        System.setProperty("heapsets.allocations", "true");
        try (Watch watch = Watch.start(objects(Session.class))) {
            assertNames(leakAmongOthers(), fails(watch::assertNoSurvivors));
        }
    }

    @Test
    void aThreadThatWasRunningBeforeGivesTheRightSiteOrNone() throws Exception {
        ExecutorService worker = Executors.newSingleThreadExecutor();
        worker.submit(AllocationsTest::dropSome).get();
        try (Watch watch = Watch.startWithAllocations(objects(Session.class))) {
            String site = worker.submit(AllocationsTest::leakAmongOthers).get();
            String message = fails(watch::assertNoSurvivors);
            assertNames(message.contains("made at") ? site : "no allocation site is known", message);
        } finally {
            worker.shutdown();
        }
    }

    @Test
    void theAnnotationOptsIn() {
        Outcomes outcomes = NoLeaksTest.check("asks! doesNotAsk! isClean", Annotated.class);
        assertNames(leakAmongOthers() + "1 object", says(outcomes.failure("asks"), "static REGISTRY"));
    }

    @NoLeaks(Session.class)
    static class Annotated {
        @Test
        @NoLeaks(value = Session.class, allocations = true)
        void asks() {
            leakAmongOthers();
        }

        @Test
        void doesNotAsk() {
            leakAmongOthers();
        }

        @Test
        @NoLeaks(value = Session.class, allocations = true)
        void isClean() {
            dropSome();
        }
    }
}
