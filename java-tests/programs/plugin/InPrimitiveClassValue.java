/** Stores an object against a class that the JVM does not list. */
public final class InPrimitiveClassValue extends InClassValue {
    @Override
    Class<?> key() {
        return void.class;
    }
}
