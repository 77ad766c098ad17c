import java.io.File;
import java.io.FileInputStream;
import java.io.RandomAccessFile;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** Each "more" adds to every list below. It answers with the JVM's own figures for buffers and descriptors. */
public final class Resources {
    static final List<Object> LISTENERS = new ArrayList<>();
    static final List<Object> SLICES = new ArrayList<>();
    static final List<Object> MAPPED = new ArrayList<>();
    static final List<Object> ZIPPERS = new ArrayList<>();
    static final List<Object> FILES = new ArrayList<>();
    static final List<Object> RELEASED = new ArrayList<>();
    static final List<Object> RECEIPTS = new ArrayList<>();
    static final List<Object> ATTACHMENTS = new ArrayList<>();

    static final Object LISTENER = new Object();
    static final File DATA = new File("data");

    private Resources() {}

    static final class Receipt {
        final String id = new String("r-9\n\u202e漢\ud800".toCharArray());
        final Object amount = -12345678901L;
        final TimeUnit unit = TimeUnit.DAYS;
    }

    static final class Attachment {
        final Object path = Paths.get("/a/b");
        final String text = String.join("", Collections.nCopies(100, "é"));
        final UUID key = new UUID(1, 2);
    }

    public static void main(String[] arguments) throws Exception {
        Files.write(DATA.toPath(), new byte[8192]);
        try (ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            Turns.serve(order -> {
                if (order.equals("drop")) {
                    SLICES.clear();
                    ZIPPERS.clear();
                } else {
                    more(server);
                }
                return poolBytes("direct") + " " + poolBytes("mapped") + " " + openDescriptors();
            });
        }
    }

    static void more(ServerSocket server) throws Exception {
        LISTENERS.addAll(Collections.nCopies(5000, LISTENER));
        for (int number = 0; number < 20; number++) {
            RECEIPTS.add(new Receipt());
            ATTACHMENTS.add(new Attachment());
        }
        for (int round = 0; round < 3; round++) {
            ByteBuffer buffer = ByteBuffer.allocateDirect(100_000);
            Collections.addAll(SLICES, buffer.slice(), buffer.duplicate(), buffer.asIntBuffer(), buffer.asReadOnlyBuffer());
            Collections.addAll(ZIPPERS, new Inflater(), new Deflater());
            try (RandomAccessFile file = new RandomAccessFile(DATA, "r")) {
                MAPPED.add(file.getChannel().map(FileChannel.MapMode.READ_ONLY, 0, 8192));
                RELEASED.add(freed(file.getChannel().map(FileChannel.MapMode.READ_ONLY, 0, 4096)));
            }
            RELEASED.add(freed(ByteBuffer.allocateDirect(7000)));
            Inflater ended = new Inflater();
            ended.end();
            RELEASED.add(ended);
        }
        // The closed ones come last, so that no other file gets their numbers.
        Collections.addAll(FILES, open(server));
        for (AutoCloseable closed : open(server)) {
            closed.close();
            RELEASED.add(closed);
        }
    }

    static AutoCloseable[] open(ServerSocket server) throws Exception {
        InetSocketAddress address = new InetSocketAddress(server.getInetAddress(), server.getLocalPort());
        return new AutoCloseable[] {
            new FileInputStream(DATA), FileChannel.open(DATA.toPath()),
            new Socket(address.getAddress(), address.getPort()), server.accept(),
            SocketChannel.open(address), server.accept(),
        };
    }

    /** Frees a buffer as libraries do. */
    static ByteBuffer freed(ByteBuffer buffer) throws Exception {
        Method getCleaner = Class.forName("sun.nio.ch.DirectBuffer").getMethod("cleaner");
        Object cleaner = getCleaner.invoke(buffer);
        getCleaner.getReturnType().getMethod("clean").invoke(cleaner);
        return buffer;
    }

    /** Windows has no list of them, so there it counts what the program has opened. */
    static int openDescriptors() {
        return File.separatorChar == '/' ? new File("/dev/fd").list().length : FILES.size();
    }

    static long poolBytes(String name) {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .filter(pool -> pool.getName().equals(name)).mapToLong(BufferPoolMXBean::getMemoryUsed).sum();
    }
}
