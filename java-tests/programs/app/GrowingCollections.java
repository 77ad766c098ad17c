import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Leaks in collections of many kinds, and beside them some that change in each round without leaking. */
final class GrowingCollections implements Growing.Work {
    private static final int PER_ROUND = 50;

    static final class Payload {
        final byte[] bytes = new byte[40];
    }

    /** A circular list with a head, as Kotlin's coroutines have. */
    static final class Ring {
        Ring previous = this;
        Ring next = this;
        Payload handler;

        Ring add(Payload handler) {
            Ring node = new Ring();
            node.handler = handler;
            node.previous = previous;
            node.next = this;
            previous.next = node;
            previous = node;
            return node;
        }

        void remove() {
            previous.next = next;
            next.previous = previous;
        }
    }

    /** A hash table in segments, as Groovy has. */
    static final class Table {
        static final class Segment {
            final Entry[] buckets = new Entry[8];
        }

        static final class Entry {
            String key;
            Payload value;
            Entry next;
        }

        final Segment[] segments = {new Segment(), new Segment(), new Segment()};

        void put(String key, Payload value) {
            Entry[] buckets = segments[Math.floorMod(key.hashCode(), segments.length)].buckets;
            int bucket = Math.floorMod(key.hashCode(), buckets.length);
            for (Entry entry = buckets[bucket]; entry != null; entry = entry.next) {
                if (entry.key.equals(key)) {
                    entry.value = value;
                    return;
                }
            }
            Entry entry = new Entry();
            entry.key = key;
            entry.value = value;
            entry.next = buckets[bucket];
            buckets[bucket] = entry;
        }
    }

    /** Is in two collections, as Logback's loggers are. */
    static final class Logger {
        final List<Logger> children = new ArrayList<>();
    }

    static final class Trace {
        List<Payload> lastLinks;
    }

    private final Ring handlers = new Ring();
    private final Table scripts = new Table();
    private final Logger rootLogger = new Logger();
    private final Map<String, Logger> loggers = new HashMap<>();
    private final List<Trace> traces = new ArrayList<>();
    private final Definer resolver = new Definer(null);
    private final Object listener = new Object();
    /** It has room for all rounds, so that nothing on the heap gets larger. */
    private final List<Object> listeners = new ArrayList<>(1000);
    private final List<Payload> reports = new ArrayList<>();

    private final Map<Integer, byte[]> recent = new LinkedHashMap<>(16, 0.75f, true);
    private final Deque<Payload> pool = new ArrayDeque<>();
    private final Deque<Payload> waiting = new ArrayDeque<>();
    private final List<Payload> served = new ArrayList<>(1000);

    private final boolean leaks;
    private int requests;

    GrowingCollections(boolean leaks) {
        this.leaks = leaks;
        while (recent.size() < 4 * PER_ROUND) {
            recent.put(-recent.size(), new byte[100]);
        }
        while (waiting.size() < 20 * PER_ROUND) {
            waiting.add(new Payload());
        }
    }

    @Override
    public void round(int number) {
        for (int count = 0; count < PER_ROUND; count++) {
            leak(++requests);
            change(requests);
        }
        trace();
        if (leaks && number % 2 == 0) {
            for (int count = 0; count < PER_ROUND; count++) {
                reports.add(new Payload());
            }
        }
    }

    private void leak(int request) {
        Ring registration = handlers.add(new Payload());
        listeners.add(listener);
        if (!leaks) {
            registration.remove();
            listeners.remove(listener);
        }
        String name = "name" + (leaks ? request : 0);
        scripts.put(name, new Payload());
        if (!loggers.containsKey(name)) {
            loggers.put(name, new Logger());
            rootLogger.children.add(loggers.get(name));
        }
        try {
            resolver.loadClass(name);
        } catch (ClassNotFoundException expected) {
            // The loader keeps a lock for the name all the same.
        }
    }

    /** A view of two links keeps all of them. */
    private void trace() {
        List<Payload> links = new ArrayList<>();
        while (links.size() < PER_ROUND) {
            links.add(new Payload());
        }
        Trace trace = new Trace();
        trace.lastLinks = links.subList(PER_ROUND - 2, PER_ROUND);
        if (leaks) {
            traces.add(trace);
        }
    }

    /** A full cache turns over, a pool fills in two rounds, and objects move from one holder to another. */
    private void change(int request) {
        recent.remove(recent.keySet().iterator().next());
        recent.put(request, new byte[80 + request * 7 % 41]);
        if (pool.size() < 2 * PER_ROUND) {
            pool.add(new Payload());
        }
        served.add(waiting.remove());
    }
}
