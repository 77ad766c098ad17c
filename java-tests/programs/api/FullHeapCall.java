import dev.heapsets.HeapSets;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;

/**
 * Calls the native method while the heap has no room for its response. The public API would run out of memory before
 * it got there, unless another thread filled the heap during the call.
 */
public final class FullHeapCall {
    private static final byte[] REQUEST = "{\"options\": \"dump,retainers\"}".getBytes(StandardCharsets.UTF_8);
    private static final Reference<?>[] NONE = {};

    private static Object[] filler;

    private FullHeapCall() {}

    public static void main(String[] arguments) throws Throwable {
        HeapSets.assertEmpty("<objects class='FullHeapCall'/>");
        Method method = Class.forName("dev.heapsets.Native")
                .getDeclaredMethod("send", byte[].class, Reference[].class, Reference[].class);
        method.setAccessible(true);
        // Unlike reflection, a method handle that is linked allocates nothing.
        MethodHandle send = MethodHandles.lookup().unreflect(method);
        boolean before = isAnswered(send);
        fill(200);
        fill(0);
        boolean whenFull = isAnswered(send);
        filler = null;
        System.out.println(before + " " + whenFull + " " + isAnswered(send));
    }

    private static boolean isAnswered(MethodHandle send) throws Throwable {
        return (Object[]) send.invokeExact(REQUEST, NONE, NONE) != null;
    }

    private static void fill(int bytes) {
        try {
            while (true) {
                filler = new Object[] {filler, bytes == 0 ? null : new byte[bytes]};
            }
        } catch (OutOfMemoryError expected) {
            return;
        }
    }
}
