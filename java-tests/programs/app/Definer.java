import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.security.cert.Certificate;

/** A loader of classes that it makes up. They have no members, and nothing links them. */
public class Definer extends ClassLoader {
    public static final String OBJECT = "java.lang.Object";
    private static final int PUBLIC_CLASS = 0x21;
    private static final int PUBLIC_INTERFACE = 0x601;

    static {
        registerAsParallelCapable();
    }

    public Definer() {}

    public Definer(ClassLoader parent) {
        super(parent);
    }

    public static byte[] classFile(String name, String superclass, String... interfaces) {
        return file(PUBLIC_CLASS, name, superclass, interfaces);
    }

    public static byte[] interfaceFile(String name) {
        return file(PUBLIC_INTERFACE, name, OBJECT);
    }

    /** Defines a class without telling the JVM its name. */
    public Class<?> define(byte[] bytes) {
        return defineAs(null, bytes);
    }

    public Class<?> defineAs(String name, byte[] bytes) {
        return defineClass(name, bytes, 0, bytes.length);
    }

    public Class<?> defineFrom(URL source, byte[] bytes) {
        ProtectionDomain domain = new ProtectionDomain(new CodeSource(source, (Certificate[]) null), null);
        return defineClass(null, bytes, 0, bytes.length, domain);
    }

    public Class<?> defined(String name) {
        return findLoadedClass(name);
    }

    private static byte[] file(int access, String name, String superclass, String... interfaces) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            int classes = 2 + interfaces.length;
            out.writeInt(0xcafebabe);
            out.writeInt(52);
            out.writeShort(1 + 2 * classes);
            for (int i = 0; i < classes; i++) {
                out.writeByte(1);
                out.writeUTF((i == 0 ? name : i == 1 ? superclass : interfaces[i - 2]).replace('.', '/'));
                out.writeByte(7);
                out.writeShort(1 + 2 * i);
            }
            for (int value : new int[] {access, 2, 4, interfaces.length}) {
                out.writeShort(value);
            }
            for (int i = 2; i < classes; i++) {
                out.writeShort(2 + 2 * i);
            }
            // No fields, methods or attributes.
            out.write(new byte[6]);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
