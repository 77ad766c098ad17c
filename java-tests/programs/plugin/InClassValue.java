/** Stores itself against a class of the JDK. */
public class InClassValue implements Runnable, AutoCloseable {
    private static final ClassValue<Object> VALUES = new ClassValue<Object>() {
        @Override
        protected Object computeValue(Class<?> type) {
            return new InClassValue();
        }
    };

    Class<?> key() {
        return String.class;
    }

    @Override
    public void run() {
        VALUES.get(key());
    }

    @Override
    public void close() {
        VALUES.remove(key());
    }
}
