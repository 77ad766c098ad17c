import dev.heapsets.HeapSets;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** Repeats one leak test and its fixed variant, amid garbage, and prints how often each failed. */
public final class Verdicts {
    private static final List<Object> LISTENERS = new ArrayList<>();
    private static volatile Object garbage;

    private Verdicts() {}

    /** Takes the number of rounds. */
    public static void main(String[] arguments) {
        int leaking = 0;
        int fixed = 0;
        for (int round = Integer.parseInt(arguments[0]); round > 0; round--) {
            garbage = new byte[1 << 20];
            WeakReference<Object> listener = register();
            leaking += failures(listener);
            LISTENERS.clear();
            fixed += failures(listener);
        }
        System.out.println(leaking + " " + fixed);
    }

    private static WeakReference<Object> register() {
        LISTENERS.add(new Object());
        return new WeakReference<>(LISTENERS.get(0));
    }

    private static int failures(WeakReference<Object> listener) {
        try {
            HeapSets.assertCollectable(listener);
            return 0;
        } catch (AssertionError e) {
            if (!e.getMessage().contains("static LISTENERS")) {
                throw e;
            }
            return 1;
        }
    }
}
