import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps threads in frames of every kind, and has the JVM throw their compiled code away again and again. The threads
 * call through method handles, reflection and locks, and the virtual ones leave and enter their carriers.
 */
public final class Deoptimising {
    private static final MutableCallSite SITE = new MutableCallSite(MethodType.methodType(int.class));
    private static final MethodHandle VERSION = SITE.dynamicInvoker();
    private static final MethodHandle DESCEND;
    private static final Method LEAF;
    private static final Object LOCK = new Object();
    private static final List<String> WORDS = new ArrayList<>(Arrays.asList("one", "two"));
    private static volatile int sink;

    static {
        try {
            MethodType type = MethodType.methodType(int.class, int.class, Object.class);
            DESCEND = MethodHandles.lookup().findStatic(Deoptimising.class, "descend", type);
            LEAF = Deoptimising.class.getDeclaredMethod("leaf", int.class);
        } catch (ReflectiveOperationException failure) {
            throw new AssertionError(failure);
        }
    }

    private Deoptimising() {}

    /** Starts the threads, and returns. */
    public static void start() throws ReflectiveOperationException {
        deoptimise();
        for (int count = 0; count < 2; count++) {
            Thread thread = new Thread(Deoptimising::work);
            thread.setDaemon(true);
            thread.start();
        }
        for (Method method : Thread.class.getMethods()) {
            if (method.getName().equals("startVirtualThread") && Boolean.getBoolean("virtual")) {
                for (int count = 0; count < 4; count++) {
                    method.invoke(null, (Runnable) Deoptimising::work);
                }
            }
        }
    }

    /** Compiled code has the target as a constant, so a new one makes that code invalid. */
    public static void deoptimise() {
        SITE.setTarget(MethodHandles.constant(int.class, sink));
    }

    private static void work() {
        try {
            for (int round = 0; ; round++) {
                sink += descend(round % 24, new int[] {round});
            }
        } catch (Throwable failure) {
            throw new AssertionError(failure);
        }
    }

    static int descend(int depth, Object token) throws Throwable {
        int sum = (int) VERSION.invokeExact();
        if (depth == 0) {
            return sum + (Integer) LEAF.invoke(null, ((int[]) token)[0]);
        }
        Object[] pair = {token, new StringBuilder().append(depth)};
        boolean hasDescended = false;
        for (String word : WORDS) {
            if (!hasDescended) {
                hasDescended = true;
                sum += depth % 3 == 0
                        ? (int) DESCEND.invokeExact(depth - 1, token)
                        : withManyArguments(depth - 1, word, word, word, word, word, pair[1], token);
            }
            sum += word.length() + pair[1].hashCode();
        }
        return sum;
    }

    /** Its last arguments are passed on the stack. */
    private static int withManyArguments(
            int depth, Object a, Object b, Object c, Object d, Object e, Object label, Object token) throws Throwable {
        return descend(depth, token) + label.toString().length() + (a == b && c == d ? 0 : e.hashCode());
    }

    static int leaf(int round) throws InterruptedException {
        if (round % 101 == 0) {
            LockSupport.parkNanos(200_000);
        } else if (round % 1009 == 0) {
            synchronized (LOCK) {
                LOCK.wait(1);
            }
        }
        try {
            return Integer.parseInt(round % 50 == 0 ? "none" : "1");
        } catch (NumberFormatException expected) {
            return 0;
        }
    }
}
