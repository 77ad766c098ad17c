import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.SoftReference;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Notices what a capture could do to a program: to its dead classes, its garbage, and the headers of its objects. */
public final class Bystander {
    static final class Item {
        Item next;
        long[] weight;
    }

    static final List<Object> PLUGINS = new ArrayList<>();
    static final Item[] ITEMS = new Item[1000];
    static Object leaked;
    static volatile Object sink;
    static volatile boolean stopped;
    static volatile String outcome = "done";
    static Thread worker;
    static long unloadedBefore;

    private Bystander() {}

    public static void main(String[] args) throws Exception {
        Arrays.setAll(ITEMS, index -> new Item());
        leaked = new PluginLoader().create("Maker");
        Turns.serve(Bystander::obey);
    }

    private static Object obey(String order) throws Exception {
        switch (order) {
            case "load":
                for (int i = 0; i < 10; i++) {
                    PLUGINS.add(new PluginLoader().create("Maker"));
                }
                return "done";
            case "fill":
                PLUGINS.add(filling());
                return "done";
            case "mark":
                return startMarking();
            case "unloaded":
                worker.join();
                return ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() - unloadedBefore;
            case "headers":
                return headers();
            case "squeeze":
                start(Bystander::squeeze);
                return "done";
            case "stop":
                stopped = true;
                worker.join();
                return outcome;
            default:
                throw new IllegalArgumentException(order);
        }
    }

    private static void start(Runnable task) {
        worker = new Thread(task);
        worker.start();
    }

    /** Drops the plugins and fillings, and answers when the first pause of a concurrent cycle is over. */
    private static String startMarking() {
        PLUGINS.clear();
        unloadedBefore = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
        GarbageCollectorMXBean young = ManagementFactory.getGarbageCollectorMXBeans().get(0);
        long pauses = young.getCollectionCount();
        start(System::gc);
        while (young.getCollectionCount() == pauses) {
            Thread.yield();
        }
        return "done";
    }

    /** A checksum of the first word of each item. */
    private static long headers() throws Exception {
        Class<?> type = Class.forName("sun.misc.Unsafe");
        Field unsafe = type.getDeclaredField("theUnsafe");
        unsafe.setAccessible(true);
        long sum = 0;
        for (Item item : ITEMS) {
            sum += (Long) type.getMethod("getLong", Object.class, long.class).invoke(unsafe.get(null), item, 0L);
        }
        return sum;
    }

    /** Again and again fills most of the heap, which works only if the last filling can be freed. */
    private static void squeeze() {
        try {
            for (int round = 0; !stopped; round++) {
                sink = round % 2 == 0 ? new SoftReference<>(filling()) : filling().hashCode();
                LockSupport.parkNanos(20_000_000);
            }
        } catch (OutOfMemoryError error) {
            outcome = error.toString();
        }
    }

    private static Item filling() {
        Item head = null;
        for (long left = Runtime.getRuntime().maxMemory() / 10 * 6; left > 0; left -= 200) {
            Item item = new Item();
            item.weight = new long[20];
            item.next = head;
            head = item;
        }
        return head;
    }
}
