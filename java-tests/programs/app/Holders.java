import java.awt.event.ActionEvent;
import java.awt.event.ActionListener;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import java.util.WeakHashMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import javax.swing.JComponent;
import javax.swing.event.EventListenerList;

/** Objects that are held in ways worth explaining. Each order adds some. */
public final class Holders {
    /** Keys have the same hash code in groups of 16, which is enough to turn a bucket into a tree. */
    static final class Item implements Comparable<Item> {
        final int number;
        Object data;

        Item(int number) {
            this.number = number;
        }

        @Override
        public int hashCode() {
            return number / 16;
        }

        @Override
        public boolean equals(Object other) {
            return other == this;
        }

        @Override
        public int compareTo(Item other) {
            return Integer.compare(number, other.number);
        }
    }

    @SuppressWarnings("serial")
    static final class Chart extends JComponent implements ActionListener {
        @Override
        public void actionPerformed(ActionEvent event) {
            repaint();
        }
    }

    static final class Theme {
        static final List<ActionListener> LISTENERS = new ArrayList<>();
    }

    static final class Clock {
        static final List<ActionListener> TICKERS = new CopyOnWriteArrayList<>();
    }

    static final class Prices {
        static final EventListenerList WATCHERS = new EventListenerList();
    }

    static final Map<Object, Object> CACHE = new HashMap<>();
    static final Map<Object, Object> WEAK = new WeakHashMap<>();
    static final List<Object> KNOWN = new ArrayList<>();
    static Object held;

    private Holders() {}

    public static void main(String[] args) throws Exception {
        Turns.serve(order -> {
            obey(order.split(" ", 2));
            return "done";
        });
    }

    private static void obey(String[] order) throws Exception {
        switch (order[0]) {
            case "chart":
                Chart chart = new Chart();
                Theme.LISTENERS.add(chart);
                Clock.TICKERS.add(chart::actionPerformed);
                Prices.WATCHERS.add(ActionListener.class, chart);
                break;
            case "collections":
                held = collections(Integer.parseInt(order[1]));
                break;
            case "stale":
                WEAK.put(new Object(), new Item(0));
                park("worker", () -> new ThreadLocal<Item>().set(new Item(1)));
                break;
            case "known":
                Collections.addAll(KNOWN, new Item(0), new Item(1));
                break;
            case "real":
                CACHE.put("first", new Object[] {KNOWN.get(0)});
                break;
            case "secret":
                Item item = new Item(0);
                item.data = order[1];
                CACHE.put(order[1], item);
                break;
            case "thread":
                ThreadLocal<Item> current = new ThreadLocal<>();
                held = current;
                park(order[1], () -> current.set(sized(1 << 20)));
                break;
            case "bulk":
                for (int number = 0; number < 100; number++) {
                    CACHE.put(number, sized(100_000));
                }
                break;
            case "plugin":
                plugin();
                break;
            default:
                throw new IllegalArgumentException(order[0]);
        }
    }

    private static Item sized(int bytes) {
        Item item = new Item(0);
        item.data = new byte[bytes];
        return item;
    }

    private static void park(String name, Runnable first) throws InterruptedException {
        CountDownLatch done = new CountDownLatch(1);
        Thread thread = new Thread(
                () -> {
                    first.run();
                    done.countDown();
                    while (true) {
                        LockSupport.park();
                    }
                },
                name);
        thread.setDaemon(true);
        thread.start();
        done.await();
    }

    /** One loader with three holders. */
    private static void plugin() throws Exception {
        Class.forName("java.sql.DriverManager");
        PluginLoader loader = new PluginLoader();
        ((Runnable) loader.create("Driver")).run();
        park("worker", (Runnable) loader.create("InThreadLocal"));
        KNOWN.add(loader.create("Plain"));
    }

    /** Collections of many kinds, each with that many items of its own. */
    private static Object[] collections(int size) {
        List<Collection<Item>> collections = Arrays.asList(
                new ArrayList<>(),
                new LinkedList<>(),
                new Vector<>(),
                new ArrayDeque<>(),
                new PriorityQueue<>(),
                new HashSet<>(),
                new TreeSet<>(),
                new CopyOnWriteArraySet<>(),
                new ConcurrentLinkedQueue<>(),
                new ConcurrentLinkedDeque<>(),
                new LinkedBlockingQueue<>(),
                new ArrayBlockingQueue<>(size),
                ConcurrentHashMap.newKeySet(),
                Collections.synchronizedList(new ArrayList<>()),
                Collections.newSetFromMap(new IdentityHashMap<>()));
        List<Map<Item, Object>> maps = Arrays.asList(
                new HashMap<>(),
                new LinkedHashMap<>(),
                new TreeMap<>(),
                new Hashtable<>(),
                new ConcurrentHashMap<>(),
                new ConcurrentSkipListMap<>(),
                Collections.synchronizedMap(new HashMap<>()));
        for (int number = 0; number < size; number++) {
            for (Collection<Item> collection : collections) {
                collection.add(new Item(number));
            }
            for (Map<Item, Object> map : maps) {
                map.put(new Item(number), "");
            }
        }
        List<Object> all = new ArrayList<>(collections);
        all.addAll(maps);
        return all.toArray();
    }
}
