package example;

import static example.Failures.says;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.heapsets.HeapSet;
import dev.heapsets.HeapSets;
import dev.heapsets.junit.NoLeaks;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

class ParallelTest {
    private static final CyclicBarrier MEETING = new CyclicBarrier(2);

    @AfterEach
    void forget() {
        Session.REGISTRY.clear();
    }

    @Test
    void watchedTestsRunAlone() {
        Outcomes outcomes = Outcomes.inParallel(Unwatched.class, WatchedClass.class, WatchedMethod.class);
        assertEquals("alsoClean clean hoards leaks! neighbour", outcomes.summary(), outcomes.toString());
        says(outcomes.failure("leaks"), "example.Session: 1 object");
    }

    @Test
    void testsOfTwoLaunchersAtOnceAreRefused() {
        CompletableFuture<Outcomes> other = CompletableFuture.supplyAsync(() -> Outcomes.of(Meeting.class));
        says(Outcomes.of(Meeting.class).failure("meets"), "at the same time");
        says(other.join().failure("meets"), "at the same time");
    }

    @Test
    void theLocalVariableOfAnotherTestIsCalledThat() {
        says(Outcomes.inParallel(Neighbouring.class).failure("asserts"),
                "The local variable in example.ParallelTest$Neighbouring.holds belongs to another test");
    }

    private static synchronized void leak() {
        Session.leak(0);
    }

    @Execution(ExecutionMode.CONCURRENT)
    static class Neighbouring {
        @Test
        void holds() throws Exception {
            Visitor visitor = new Visitor();
            MEETING.await(1, TimeUnit.MINUTES);
            MEETING.await(1, TimeUnit.MINUTES);
            assertEquals(Visitor.class, visitor.getClass());
        }

        @Test
        void asserts() throws Exception {
            MEETING.await(1, TimeUnit.MINUTES);
            try {
                HeapSets.assertEmpty(HeapSet.objects(Visitor.class));
            } finally {
                MEETING.await(1, TimeUnit.MINUTES);
            }
        }
    }

    static class Visitor {}

    static class Unwatched {
        @RepeatedTest(200)
        void hoards() {
            leak();
        }
    }

    @NoLeaks(Session.class)
    static class WatchedClass {
        private final Session fixture = new Session();

        @RepeatedTest(4)
        void clean() {}

        @Test
        void leaks() {
            leak();
        }
    }

    static class WatchedMethod {
        @RepeatedTest(4)
        @NoLeaks(Session.class)
        void alsoClean() {}

        @RepeatedTest(50)
        void neighbour() {
            leak();
        }
    }

    static class Meeting {
        @Test
        @NoLeaks(Session.class)
        void meets() throws Exception {
            MEETING.await(4, TimeUnit.MINUTES);
        }
    }
}
