package dev.heapsets.internal;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Modifier;
import java.security.CodeSource;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the JUnit 4 test classes that have {@code @NoLeaks} but not its rule. JUnit 4 ignores the annotation. */
public final class MissingRules {
    private static final String RULE = "dev.heapsets.junit.NoLeaksRule";
    private static final String TEST = "org.junit.Test";
    private static final Set<String> WITH_RULE = ConcurrentHashMap.newKeySet();

    private MissingRules() {}

    /** Records that a test class has used the rule, which it may keep inside another one. */
    public static void recordRule(Class<?> testClass) {
        WITH_RULE.add(testClass.getName());
    }

    /** Returns the names of those among the loaded classes. */
    public static Set<String> among(Class<?>[] loaded) {
        Set<String> names = new TreeSet<>();
        if (Arrays.stream(loaded).anyMatch(type -> type.getName().equals(TEST))) {
            Arrays.stream(loaded).filter(MissingRules::lacksRule).forEach(type -> names.add(type.getName()));
        }
        return names;
    }

    private static boolean lacksRule(Class<?> type) {
        if (Modifier.isAbstract(type.getModifiers()) || WITH_RULE.contains(type.getName()) || !isFromFolder(type)) {
            return false;
        }
        try {
            Declarations declarations = new Declarations();
            Arrays.stream(type.getMethods()).filter(method -> has(method, TEST))
                    .forEach(test -> declarations.addClass(type).addMethod(test));
            return !declarations.isEmpty() && Arrays.stream(type.getFields())
                    .noneMatch(field -> field.getType().getName().equals(RULE) && has(field, "org.junit.Rule"));
        } catch (LinkageError notATest) {
            return false;
        }
    }

    private static boolean has(AnnotatedElement element, String annotation) {
        return Arrays.stream(element.getAnnotations()).map(Annotation::annotationType)
                .anyMatch(type -> type.getName().equals(annotation));
    }

    /** Reflection on the classes of libraries would load many more. */
    private static boolean isFromFolder(Class<?> type) {
        CodeSource source = type.getProtectionDomain().getCodeSource();
        return source != null && source.getLocation() != null && source.getLocation().getProtocol().equals("file")
                && source.getLocation().getPath().endsWith("/");
    }
}
