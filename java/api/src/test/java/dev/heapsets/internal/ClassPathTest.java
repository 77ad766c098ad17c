package dev.heapsets.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.net.URISyntaxException;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassPathTest {
    @ParameterizedTest
    @CsvSource({
        "example.Session, true",
        "example.Session$Admin[][], true",
        "example.Session.Admin, true",
        "example$Session, false",
        "example.Sessio, false",
        "Session, false",
        "*.S*n*Admin, true",
        "example.Session$$Lambda*, true",
        "org.junit.jupiter.api.*, true",
        "java.util.concurrent.Exchanger, true",
        "long[][], true",
        "example.(Session), false",
        "*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*z, false",
    })
    void findsClassesInFoldersJarsAndTheJdk(String pattern, boolean found) throws URISyntaxException {
        ClassPath path = new ClassPath(Arrays.asList(new File("absent"), new File("pom.xml"),
                source(ClassPathTest.class), source(Test.class)));
        assertEquals(found, path.has(pattern));
    }

    private static File source(Class<?> type) throws URISyntaxException {
        return new File(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }
}
