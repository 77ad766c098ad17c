package dev.heapsets.internal;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** Says whether a class pattern matches a class file in some folders and jars, or in the JDK. It loads no class. */
public final class ClassPath {
    private static final List<String> PRIMITIVES =
            Arrays.asList("boolean", "byte", "char", "short", "int", "long", "float", "double");

    private final List<File> entries;
    private final boolean withJdk;
    private ClassLoader loader;

    /** Searches these folders and jars, and the JDK. */
    public ClassPath(Collection<File> entries) {
        this(entries, true);
        addAll("sun.boot.class.path");
    }

    private ClassPath(Collection<File> entries, boolean withJdk) {
        this.entries = new ArrayList<>(entries);
        this.withJdk = withJdk;
    }

    /** Searches one folder or jar, and not the JDK. */
    public static ClassPath only(File entry) {
        return new ClassPath(Arrays.asList(entry), false);
    }

    /** Returns the class path of the running test. */
    public static ClassPath ofThisThread() {
        ClassPath path = new ClassPath(new ArrayList<>());
        path.addAll("java.class.path");
        path.addAll("jdk.module.path");
        path.loader = Thread.currentThread().getContextClassLoader();
        for (ClassLoader loader = path.loader; loader != null; loader = loader.getParent()) {
            if (loader instanceof URLClassLoader) {
                Arrays.stream(((URLClassLoader) loader).getURLs()).forEach(path::add);
            }
        }
        return path;
    }

    /** Returns the failure message for a pattern that matches no loaded class and none on the class path. */
    public static String missingClassMessage(Diagnostic unmatchedClass) {
        return unmatchedClass.asSentence() + " Nor is such a class on the test class path, so the "
                + "budget could never be broken. Correct the name or, if the class comes from elsewhere, write "
                + "<set warnings=\"false\" ...>.";
    }

    /** Returns whether no class matches the pattern that a diagnostic is about. */
    public boolean lacks(Diagnostic unmatchedClass) {
        return !has(unmatchedClass.subject());
    }

    /** Returns whether a class matches {@code pattern}, which is a class pattern of the set language. */
    public boolean has(String pattern) {
        // For an array, look for its element class. For a generated class such as Host$$Lambda, look for Host.
        String name = pattern.replace("[]", "").replaceFirst("(?<=.)\\$\\$.*", "");
        if (name.contains("/")) {
            return false;
        }
        String resource = name.replace('.', '/') + ".class";
        if (PRIMITIVES.contains(name) || loader != null && loader.getResource(resource) != null) {
            return true;
        }
        Pattern file = classFiles(name);
        Predicate<String> matches = path -> file.matcher(path).matches();
        try {
            for (File entry : entries) {
                if (entry.isDirectory() ? inFolder(entry.toPath(), matches) : entry.isFile() && inJar(entry, matches)) {
                    return true;
                }
            }
            return withJdk && inRuntimeImage(matches);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot search the class path for " + pattern, e);
        }
    }

    /**
     * Turns a class pattern into a regular expression for the paths of class files. A dot matches a slash, or the
     * dollar sign of a nested class.
     */
    private static Pattern classFiles(String pattern) {
        StringBuilder regex = new StringBuilder();
        String[] parts = (pattern + "\0").split("\\*+", -1);
        for (int index = 0; index < parts.length; index++) {
            String literal = Pattern.quote(parts[index]).replace(".", "\\E[/$]\\Q").replace("\0", ".class");
            // The atomic group (?>...) prevents backtracking, which would be very slow for a pattern with many stars.
            regex.append(index == 0 ? literal : index < parts.length - 1 ? "(?>.*?" + literal + ")" : ".*" + literal);
        }
        return Pattern.compile(regex.toString());
    }

    private static boolean inFolder(Path folder, Predicate<String> matches) throws IOException {
        try (Stream<Path> files = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
            // The pattern expects slashes, as in a jar, but Windows separates names with backslashes.
            return files.map(file -> folder.relativize(file).toString().replace(File.separatorChar, '/'))
                    .anyMatch(matches);
        }
    }

    private static boolean inJar(File jar, Predicate<String> matches) throws IOException {
        try (ZipFile zip = new ZipFile(jar)) {
            return zip.stream().map(ZipEntry::getName).anyMatch(matches);
        } catch (ZipException notAJar) {
            return false;
        }
    }

    private static boolean inRuntimeImage(Predicate<String> matches) throws IOException {
        if (System.getProperty("java.specification.version").startsWith("1.")) {
            return false;
        }
        try (Stream<Path> files = Files.walk(FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules"))) {
            return files.filter(file -> file.getNameCount() > 2)
                    .anyMatch(file -> matches.test(file.subpath(2, file.getNameCount()).toString()));
        }
    }

    private void addAll(String property) {
        for (String entry : System.getProperty(property, "").split(File.pathSeparator)) {
            if (!entry.isEmpty()) {
                entries.add(new File(entry));
            }
        }
    }

    private void add(URL url) {
        if (url.getProtocol().equals("file")) {
            try {
                entries.add(new File(url.toURI()));
            } catch (URISyntaxException | IllegalArgumentException notEscaped) {
                entries.add(new File(url.getPath()));
            }
        }
    }
}
