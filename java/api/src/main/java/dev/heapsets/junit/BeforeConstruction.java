package dev.heapsets.junit;

import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestInstanceFactoryContext;
import org.junit.jupiter.api.extension.TestInstancePreConstructCallback;

/** Starts the watch before a {@code TestInstanceFactory} runs. JUnit calls no interceptor for such an instance. */
final class BeforeConstruction implements TestInstancePreConstructCallback {
    @Override
    public void preConstructTestInstance(TestInstanceFactoryContext factory, ExtensionContext context) {
        LeakCheck.prepare(factory.getTestClass(), context);
    }
}
