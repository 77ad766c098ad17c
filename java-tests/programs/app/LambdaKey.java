import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Leaks through a weak map whose key is a lambda that captures nothing. Only the lambda's call site holds that key.
 * The answer to any order says whether the collector keeps the key.
 */
public final class LambdaKey {
    static final Map<Key, String> VALUES = new WeakHashMap<>();

    private LambdaKey() {}

    interface Key extends Runnable {}

    public static void main(String[] args) throws Exception {
        WeakReference<Key> key = register();
        Turns.serve(order -> Turns.survives(key));
    }

    private static WeakReference<Key> register() {
        Key key = () -> {};
        VALUES.put(key, "value");
        return new WeakReference<>(key);
    }
}
