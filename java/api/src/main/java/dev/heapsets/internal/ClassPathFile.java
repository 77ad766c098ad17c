package dev.heapsets.internal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLConnection;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;

/** Reads set files from the class path, in the form in which a request carries them. */
public final class ClassPathFile {
    /** What the name of such a file starts with, wherever a set can be named. */
    public static final String PREFIX = "classpath:";

    private ClassPathFile() {}

    /** Takes a name that starts with {@link #PREFIX}. */
    public static Map<String, String> named(String source) {
        String name = source.substring(PREFIX.length()).replaceFirst("^/", "");
        URL url = loader().getResource(name);
        if (url == null) {
            throw new IllegalArgumentException("the test class path has no set file " + name);
        }
        return read(name, url);
    }

    /** The agent decodes the file, so its content has one character for each byte. */
    static Map<String, String> read(String name, URL url) {
        Map<String, String> file = new LinkedHashMap<>();
        file.put("name", name);
        file.put("content", new String(bytes(url), StandardCharsets.ISO_8859_1));
        return file;
    }

    /** The class loader that sees the resources of the running test. */
    static ClassLoader loader() {
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        return context == null ? ClassLoader.getSystemClassLoader() : context;
    }

    /** Reads any resource. */
    public static byte[] bytes(URL url) {
        try {
            URLConnection connection = url.openConnection();
            connection.setUseCaches(false);
            return readAndClose(connection.getInputStream());
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + url, e);
        }
    }

    static byte[] readAndClose(InputStream stream) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (InputStream in = stream) {
            byte[] buffer = new byte[4096];
            for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
                bytes.write(buffer, 0, length);
            }
        }
        return bytes.toByteArray();
    }
}
