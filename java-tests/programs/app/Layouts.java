import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Keeps objects whose size depends on how the JVM packs fields, and on what it adds to them. */
@SuppressWarnings("serial")
public final class Layouts {
    static class Empty {}

    static class OneByte {
        byte first;
    }

    static class TwoBytes extends OneByte {
        byte second;
    }

    static class ThreeBytes extends TwoBytes {
        byte third;
    }

    static class OneLong {
        long wide;
    }

    static class IntAfterLong extends OneLong {
        int narrow;
    }

    static class LongAndReference {
        long wide;
        Object other;
    }

    static class LongAndShorts {
        long wide;
        short first;
        char second;
        boolean third;
    }

    static class Everything extends ThreeBytes {
        double wide;
        float narrow;
        short small;
        Object one;
        String other;
    }

    static class Worker extends Thread {
        int jobs;
    }

    static class LongWorker extends Worker {
        long started;
        boolean busy;
    }

    static class Loader extends ClassLoader {
        boolean closed;
    }

    static class Failure extends RuntimeException {
        int code;
    }

    static class Key extends WeakReference<Object> {
        int hash;

        Key() {
            super(KEPT);
        }
    }

    static final List<Object> KEPT = new ArrayList<>();

    private Layouts() {}

    public static void main(String[] args) throws Exception {
        for (int length = 0; length < 20; length++) {
            Collections.addAll(KEPT, new Empty(), new OneByte(), new TwoBytes(), new ThreeBytes(), new OneLong());
            Collections.addAll(KEPT, new IntAfterLong(), new LongAndReference(), new LongAndShorts(), new Everything());
            Collections.addAll(KEPT, new Worker(), new LongWorker(), new Loader(), new Failure(), new Key());
            Collections.addAll(KEPT, new Empty[length], new OneLong[length][1]);
            for (Class<?> element : new Class<?>[] {boolean.class, short.class, float.class, double.class}) {
                KEPT.add(Array.newInstance(element, length));
            }
        }
        KEPT.add(new Empty[100_001]);
        Turns.serve();
    }
}
