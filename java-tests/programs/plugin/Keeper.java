/** Ties an object's life to that of this class. */
public final class Keeper {
    private static Object kept;
    private static final ClassValue<Object[]> VALUES = new ClassValue<Object[]>() {
        @Override
        protected Object[] computeValue(Class<?> type) {
            return new Object[1];
        }
    };

    private Keeper() {}

    public static void inStatic(Object object) {
        kept = object;
    }

    public static void inClassValue(Object object) {
        VALUES.get(Keeper[].class)[0] = object;
    }
}
