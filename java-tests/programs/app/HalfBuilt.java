import java.lang.reflect.Field;

/** Keeps two virtual threads as they are when their constructor begins: one in a field, and one in a frame. */
public final class HalfBuilt {
    static Object inField;

    private HalfBuilt() {}

    public static void main(String[] args) throws Exception {
        inField = allocate();
        Object inFrame = allocate();
        Turns.serve();
        inField = inFrame;
    }

    private static Object allocate() throws ReflectiveOperationException {
        Class<?> unsafe = Class.forName("sun.misc.Unsafe");
        Field instance = unsafe.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        return unsafe.getMethod("allocateInstance", Class.class)
                .invoke(instance.get(null), Class.forName("java.lang.VirtualThread"));
    }
}
