import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** Makes objects at lines that the tests find by the comments at their ends. Each order has a count. */
public final class Sites {
    static final char[] LETTERS = "some letters".toCharArray();
    static final List<String> KEPT = new ArrayList<>();
    static final List<String> NAMES = new ArrayList<>();
    static final List<Object> OF_PLUGINS = new ArrayList<>();
    static volatile Object sink;

    private Sites() {}

    public static void main(String[] args) throws Exception {
        Turns.serve(line -> obey(line.split(" ")[0], Integer.parseInt(line.split(" ")[1])));
    }

    private static String obey(String order, int count) throws Exception {
        switch (order) {
            case "work":
                work(count);
                return "done";
            case "name":
                name(count);
                return "done";
            case "litter":
                for (int i = 0; i < count; i++) {
                    sink = new byte[1000];
                }
                return "done";
            case "threads":
                return inThreads(count);
            case "plugins":
                return Turns.survives(usePlugins(count));
            default:
                throw new IllegalArgumentException(order);
        }
    }

    private static void work(int count) {
        for (int i = 0; i < count; i++) {
            keep(); // caller
            drop();
        }
    }

    private static void keep() {
        String kept = new String(LETTERS); // kept
        synchronized (KEPT) {
            KEPT.add(kept);
        }
    }

    private static void drop() {
        for (int i = 0; i < 10; i++) {
            sink = new String(LETTERS);
        }
    }

    private static void name(int count) {
        for (int i = 0; i < count; i++) {
            NAMES.add(new StringBuilder().append(i).toString()); // named
        }
    }

    /** Shares the work among 50 threads, which are virtual where the JDK has such. */
    private static String inThreads(int count) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 50; i++) {
            threads.add(start(() -> work(count / 50)));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        return "done";
    }

    private static Thread start(Runnable task) throws Exception {
        try {
            return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
        } catch (NoSuchMethodException older) {
            Thread thread = new Thread(task);
            thread.start();
            return thread;
        }
    }

    /** Keeps an array from each of many loaders, and returns the first loader. */
    private static WeakReference<?> usePlugins(int count) throws Exception {
        WeakReference<?> first = null;
        for (int i = 0; i < count; i++) {
            try (PluginLoader loader = new PluginLoader()) {
                OF_PLUGINS.add(((IntFunction<?>) loader.create("Maker")).apply(20_000));
                first = first == null ? new WeakReference<>(loader) : first;
            }
        }
        return first;
    }
}
