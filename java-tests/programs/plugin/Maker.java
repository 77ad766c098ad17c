import java.util.function.IntFunction;

/** Makes objects that outlive its class. */
public final class Maker implements IntFunction<Object> {
    @Override
    public Object apply(int length) {
        return new long[length]; // plugin
    }
}
