import java.io.File;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Prints which types of the boot loader implement or extend the interfaces that its arguments name. It leaves out
 * those that do so through their superclass, or through another of these interfaces.
 */
public final class Implementers {
    private Implementers() {}

    public static void main(String[] args) throws Exception {
        List<Class<?>> interfaces = ofBootLoader(Arrays.asList(args));
        for (Class<?> type : ofBootLoader(classNames())) {
            for (Class<?> wanted : interfaces) {
                Stream<Class<?>> above = Stream.concat(interfaces.stream(), Stream.of(type.getSuperclass()));
                boolean inherits = above.anyMatch(it -> it != null && isBelow(type, it) && wanted.isAssignableFrom(it)
                        && it != wanted);
                if (isBelow(type, wanted) && !inherits) {
                    System.out.println(wanted.getName() + " " + type.getName());
                }
            }
        }
    }

    private static boolean isBelow(Class<?> type, Class<?> supertype) {
        return type != supertype && supertype.isAssignableFrom(type);
    }

    private static List<Class<?>> ofBootLoader(List<String> names) {
        List<Class<?>> classes = new ArrayList<>();
        for (String name : names) {
            try {
                classes.add(Class.forName(name, false, null));
            } catch (ClassNotFoundException | LinkageError ofAnotherLoader) {
                continue;
            }
        }
        return classes;
    }

    private static List<String> classNames() throws Exception {
        File jar = Paths.get(System.getProperty("java.home"), "lib", "rt.jar").toFile();
        Path top = jar.exists()
                ? FileSystems.newFileSystem(jar.toPath(), (ClassLoader) null).getPath("/")
                : FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules");
        int folders = jar.exists() ? 0 : 2;
        try (Stream<Path> files = Files.walk(top)) {
            return files.filter(file -> file.toString().endsWith(".class"))
                    .map(file -> file.subpath(folders, file.getNameCount()).toString())
                    .map(name -> name.substring(0, name.length() - ".class".length()).replace('/', '.'))
                    .collect(Collectors.toList());
        }
    }
}
