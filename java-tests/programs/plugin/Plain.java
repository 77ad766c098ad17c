import java.util.concurrent.Callable;

/** Leaks nothing by itself. Its call returns an exception with this class in the stack trace. */
public final class Plain implements Callable<Object> {
    public static Object fail() {
        return new IllegalStateException();
    }

    @Override
    public Object call() {
        Callable<?> lambda = () -> null;
        return lambda.hashCode() == 0 ? null : fail();
    }
}
