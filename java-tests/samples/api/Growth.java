import dev.heapsets.HeapSets;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.WeakHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Checks one leaking scenario and prints its holder, or repeats a healthy one and prints how often it has passed. */
public final class Growth {
    private static final Object LISTENER = new Object();
    private static final Map<Object, Object> MAP = new HashMap<>();
    private static final List<Object> LIST = new ArrayList<>();
    private static final List<Object> COPIED = new CopyOnWriteArrayList<>();
    private static final StringBuilder BUILDER = new StringBuilder();
    private static String text = "";
    private static int runs;

    private Growth() {}

    /** Takes the name of a leak, or a number of repetitions. */
    public static void main(String[] arguments) {
        Runnable leak = leaks().get(arguments[0]);
        int passes = 0;
        try {
            for (; passes < (leak == null ? Integer.parseInt(arguments[0]) : 1); passes++) {
                HeapSets.assertNoGrowth(leak == null ? new Healthy() : leak);
            }
            System.out.println(passes);
        } catch (AssertionError e) {
            System.err.println(e.getMessage());
            System.out.println(e.getMessage().split(":")[0]);
        }
    }

    private static Map<String, Runnable> leaks() {
        Map<String, Runnable> leaks = new HashMap<>();
        for (int period : new int[] {1, 2, 10, 20}) {
            leaks.put("every-" + period, () -> {
                if (runs++ % period == 0) {
                    MAP.put(new Object(), LISTENER);
                }
            });
        }
        leaks.put("same-listener", () -> LIST.add(LISTENER));
        leaks.put("copy-on-write", () -> COPIED.add(LISTENER));
        leaks.put("weak-references", () -> LIST.add(new WeakReference<>(new Object())));
        leaks.put("builder", () -> BUILDER.append("line\n"));
        leaks.put("string", () -> text += "x");
        return leaks;
    }

    /** Has something that is made once, something that is replaced, a cache that evicts, and a weak map. */
    private static final class Healthy implements Runnable {
        private final Random random = new Random();
        private final Map<Object, Object> cache = new LinkedHashMap<>();
        private final Map<Object, Object> weak = new WeakHashMap<>();
        private Object once;
        private Object latest;

        @Override
        public void run() {
            once = once == null && cache.size() == 5 ? new int[1000] : once;
            latest = new byte[random.nextInt(10_000)];
            cache.put(new Object(), latest.toString());
            if (cache.size() > 8) {
                cache.remove(cache.keySet().iterator().next());
            }
            weak.put(new Object(), new int[10]);
        }
    }
}
