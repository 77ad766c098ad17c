import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/** Writes what javac cannot: a class whose method "call" is one invokedynamic, linked by Leaks.link. */
final class CallSiteClass extends ClassLoader {
    private static final String INVOKE = "Ljava/lang/invoke/";

    static Class<?> define() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        shorts(out, 0xcafe, 0xbabe, 0, 52, 18);
        String link = "(" + INVOKE + "MethodHandles$Lookup;Ljava/lang/String;" + INVOKE + "MethodType;)"
                + INVOKE + "MutableCallSite;";
        // Constants 1 to 9.
        for (String text : new String[] {
            "Linked", "java/lang/Object", "Leaks", "link", link, "call", "()Ljava/lang/Object;", "Code", "BootstrapMethods"
        }) {
            out.writeByte(1);
            out.writeUTF(text);
        }
        // Constants 10 to 16: three classes, two names with types, the link method and the call site.
        int[][] constants = {{7, 1}, {7, 2}, {7, 3}, {12, 4, 5}, {12, 6, 7}, {10, 12, 13}, {18, 0, 14}};
        for (int[] constant : constants) {
            out.writeByte(constant[0]);
            shorts(out, java.util.Arrays.copyOfRange(constant, 1, constant.length));
        }
        // Constant 17: a handle of the static method 15.
        out.write(new byte[] {15, 6, 0, 15});
        // A public class with no interfaces or fields, and one static method of six bytes.
        shorts(out, 0x21, 10, 11, 0, 0, 1, 0x9, 6, 7, 1, 8, 0, 18, 1, 0, 0, 6);
        out.write(new byte[] {(byte) 0xba, 0, 16, 0, 0, (byte) 0xb0});
        // The end of the method, and the table of bootstrap methods.
        shorts(out, 0, 0, 1, 9, 0, 6, 1, 17, 0);
        return new CallSiteClass().defineClass("Linked", bytes.toByteArray(), 0, bytes.size());
    }

    private static void shorts(DataOutputStream out, int... values) throws IOException {
        for (int value : values) {
            out.writeShort(value);
        }
    }
}
