import dev.heapsets.HeapSet;
import dev.heapsets.Watch;
import java.util.ArrayList;
import java.util.List;

/**
 * Leaks an object that the JIT had optimised away, and prints the failure. The JVM creates that object only when it
 * leaves the compiled code, at another line than that of its {@code new}.
 */
public final class Rematerialised {
    private static final List<Object> KEPT = new ArrayList<>();
    private static int sum;

    private Rematerialised() {}

    private static final class Ticket {
        int number;
    }

    /** Needs {@code -Xbatch}, so that the loop does not end before the compiler has. */
    public static void main(String[] arguments) {
        for (int number = 0; number < 50_000; number++) {
            serve(number);
        }
        try (Watch watch = Watch.startWithAllocations(HeapSet.objects(Ticket.class))) {
            serve(-1);
            watch.assertNoSurvivors();
        } catch (AssertionError e) {
            System.out.println(e.getMessage().replace('\n', ' '));
        }
    }

    private static void serve(int number) {
        Ticket ticket = new Ticket();
        ticket.number = number;
        if (number < 0) {
            KEPT.add(ticket);
        }
        sum += ticket.number;
    }
}
