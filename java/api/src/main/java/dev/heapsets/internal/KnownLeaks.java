package dev.heapsets.internal;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeSet;
import java.util.WeakHashMap;

/** The files whose rules apply to every check: those of the project, and this jar's for the tools that it uses. */
public final class KnownLeaks {
    private static final String PROJECT_FILE = "heapsets-known-leaks.xml";
    private static final String TOOLS = "/dev/heapsets/tools/";
    private static final Map<ClassLoader, List<Map<String, String>>> BY_LOADER = new WeakHashMap<>();

    private KnownLeaks() {}

    /** Returns the files for the running test. */
    public static synchronized List<Map<String, String>> files() {
        return BY_LOADER.computeIfAbsent(ClassPathFile.loader(), KnownLeaks::find);
    }

    /** Whether a rule may ask when an object was made. If none does, a watch needs only one generation. */
    public static boolean useGenerations() {
        return files().stream().anyMatch(file -> file.get("content").replace("\0", "").contains("<generation"));
    }

    private static List<Map<String, String>> find(ClassLoader loader) {
        List<Map<String, String>> files = new ArrayList<>();
        Properties tools = new Properties();
        try {
            for (URL url : Collections.list(loader.getResources(PROJECT_FILE))) {
                files.add(ClassPathFile.read(url.toString(), url));
            }
            tools.load(new ByteArrayInputStream(ClassPathFile.bytes(ofTools("index.properties"))));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot search the class path for " + PROJECT_FILE, e);
        }
        for (String name : new TreeSet<>(tools.stringPropertyNames())) {
            if (loader.getResource(tools.getProperty(name).replace('.', '/') + ".class") != null) {
                files.add(ClassPathFile.read(name, ofTools(name)));
            }
        }
        return files;
    }

    private static URL ofTools(String name) {
        return KnownLeaks.class.getResource(TOOLS + name);
    }
}
