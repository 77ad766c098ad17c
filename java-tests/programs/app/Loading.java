import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.Serializable;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

/** Loads classes in every way that a trace has to cope with. It is also a Java agent. */
public final class Loading {
    private static final String OBJECT = Definer.OBJECT;
    private static final List<Object> kept = new ArrayList<>();
    private static Instrumentation instrumentation;
    private static WeakReference<ClassLoader> dropped;
    private static Object[] ballast;

    private Loading() {}

    /** Gives `made.Changed` an interface, after the JVM was given the class. */
    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
        new Definer().define(Definer.classFile("made.InPremain", OBJECT));
        given.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                return "made/Changed".equals(name) ? Definer.classFile(name, OBJECT, "java.lang.Cloneable") : null;
            }
        }, true);
    }

    public static void main(String[] arguments) throws Exception {
        Turns.serve(order -> {
            String[] words = order.split(" ");
            switch (words[0]) {
                case "kinds": kinds(); break;
                case "failures": failures(); break;
                case "names": names(); break;
                case "redefine": redefine(); break;
                case "threads": threads(Integer.parseInt(words[1]), Integer.parseInt(words[2])); break;
                case "chase": chase(); break;
                case "virtual": virtual(); break;
                case "load": Class.forName(words[1], false, null); break;
                case "fill": fill(); break;
                case "texts": texts(); break;
                case "plugin": dropped = plugin(); break;
                case "keep-plugin": keep(new PluginLoader().create("Plain")); break;
                case "survives": return Turns.survives(dropped);
                case "define": keep(new Definer()).define(Definer.classFile(words[1], OBJECT)); break;
                case "exit": System.exit(0); break;
                case "halt": Runtime.getRuntime().halt(0); break;
                default: return "unknown order " + order;
            }
            return "done";
        });
    }

    private static <T> T keep(T object) {
        kept.add(object);
        return object;
    }

    private static void kinds() throws Exception {
        keep((Runnable & Serializable) () -> kept.add(new int[0][0].toString() + kept.size())).run();
        keep(Proxy.newProxyInstance(Loading.class.getClassLoader(), new Class<?>[] {Runnable.class}, (p, m, a) -> null));
        Method reflected = Loading.class.getDeclaredMethod("keep", Object.class);
        for (int call = 0; call < 20; call++) {
            reflected.invoke(null, java.sql.Types.class);
        }
        for (Method method : MethodHandles.Lookup.class.getMethods()) {
            if (method.getName().equals("defineClass")) {
                method.invoke(MethodHandles.lookup(), (Object) Definer.classFile("ByLookup", OBJECT));
            }
        }
        // Only its loader tells which `made.Face` is a direct interface of `made.Unlinked`.
        Definer parent = new Definer();
        parent.define(Definer.interfaceFile("made.Face"));
        parent.define(Definer.classFile("made.Base", OBJECT, "made.Face"));
        Definer child = keep(new Definer(parent));
        child.define(Definer.interfaceFile("made.Face"));
        child.define(Definer.classFile("made.Unlinked", "made.Base", "java.io.Serializable", "made.Face"));
        child.define(Definer.classFile("made.7", OBJECT));
        Class.forName("made.Base", false, new Definer(child));
    }

    private static void failures() {
        Definer loader = keep(new Definer());
        byte[] good = Definer.classFile("failed.Once", OBJECT);
        mustFail(() -> loader.define(Arrays.copyOf(good, good.length - 2)));
        mustFail(() -> loader.define(Arrays.copyOf(good, 12)));
        mustFail(() -> loader.define(Definer.classFile("failed.Once", "failed.Missing")));
        mustFail(() -> loader.defineAs("failed.Claimed", Definer.classFile("failed.Actual", OBJECT)));
        loader.define(good);
        mustFail(() -> loader.define(Definer.classFile("failed.Once", OBJECT, "java.lang.Cloneable")));
    }

    private static void mustFail(Runnable definition) {
        try {
            definition.run();
        } catch (LinkageError expected) {
            return;
        }
        throw new AssertionError("the JVM took it");
    }

    @SuppressWarnings("deprecation")
    private static void names() throws Exception {
        Definer loader = keep(new Definer());
        URL source = new URL("file", "", "/a b/\u00e9\n] bytes: 1.jar");
        for (String name : new String[] {"odd.a b", "odd.x\nForged klass: 0x1", "odd.Gr\u00f6\u00dfe\ud83d\ude00", "odd.\0'\\"}) {
            loader.defineFrom(source, Definer.classFile(name, OBJECT));
        }
    }

    private static void redefine() throws Exception {
        Definer loader = keep(new Definer());
        Class<?> changed = loader.defineAs("made.Changed", Definer.classFile("made.Changed", OBJECT));
        instrumentation.retransformClasses(changed, Definer.class, String.class);
        byte[] bytes = Definer.classFile("made.Redefined", OBJECT);
        instrumentation.redefineClasses(new ClassDefinition(loader.define(bytes), bytes));
    }

    /** Each thread has a loader, all define the same names, and each class extends the one before. */
    private static void threads(int threads, int classes) throws Exception {
        List<Callable<Object>> tasks = new ArrayList<>();
        for (int thread = 0; thread < threads; thread++) {
            Definer loader = keep(new Definer());
            tasks.add(() -> {
                for (int i = 0; i < classes; i++) {
                    String name = "many.C" + i;
                    loader.define(Definer.classFile(name, i % 10 == 0 ? OBJECT : "many.C" + (i - 1)));
                    System.err.write((name + "\n").getBytes(StandardCharsets.UTF_8));
                }
                return null;
            });
        }
        together(tasks);
    }

    /** One thread extends each class as soon as the JVM shows it, which is before the JVM announces it. */
    private static void chase() throws Exception {
        Definer loader = keep(new Definer());
        Callable<Object> leader = () -> {
            for (int i = 0; i < 2000; i++) {
                loader.define(Definer.classFile("chase.Lead" + i, OBJECT));
            }
            return null;
        };
        Callable<Object> follower = () -> {
            Definer child = new Definer(loader);
            for (int i = 0; i < 2000; i++) {
                byte[] bytes = Definer.classFile("chase.Follow" + i, "chase.Lead" + i);
                while (loader.defined("chase.Lead" + i) == null) {
                    Thread.yield();
                }
                child.define(bytes);
            }
            return null;
        };
        together(Arrays.asList(leader, follower));
    }

    /** JDK 21 loads `FutureTask` while the thread leaves its carrier, and tells no agent. */
    private static void virtual() throws Exception {
        Runnable parks = () -> LockSupport.parkNanos(1_000_000);
        ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, parks)).join();
    }

    /** Says "full", and keeps the heap so until an empty line comes. */
    private static void fill() throws Exception {
        byte[] full = "full\n".getBytes(StandardCharsets.UTF_8);
        InputStream in = new FileInputStream(FileDescriptor.in);
        PrintStream out = System.out;
        // Makes each call once now, because linking it would fail on a full heap.
        in.read(full, 0, 0);
        out.write(full, 0, 0);
        for (int length = 1 << 16; length > 0; length /= 16) {
            try {
                while (true) {
                    Object[] link = new Object[length];
                    link[0] = ballast;
                    ballast = link;
                }
            } catch (OutOfMemoryError expected) {
                // Smaller arrays fill the gaps.
            }
        }
        out.write(full, 0, full.length);
        in.read(full, 0, 1);
        ballast = null;
    }

    private static void together(List<Callable<Object>> tasks) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(tasks.size());
        for (Future<Object> result : pool.invokeAll(tasks)) {
            result.get();
        }
        pool.shutdown();
    }

    private static void texts() {
        keep(new Talker(() -> {
            new CountDownLatch(1).await();
            return "never";
        })).define(Definer.classFile("text.Blocks", OBJECT));
        keep(new Talker(() -> {
            throw new StackOverflowError();
        })).define(Definer.classFile("text.Throws", OBJECT));
        keep(new Locker()).define(Definer.classFile("text.Locks", OBJECT));
        keep(new Talker(() -> null)).define(Definer.classFile("text.Null", OBJECT));
        keep(new Talker(() -> "one\nA klass: 0x1 super: 0x0")).define(Definer.classFile("text.Lines", OBJECT));
        keep(new Talker(() -> new Definer().define(Definer.classFile("text.Inner", OBJECT)).getName()))
            .define(Definer.classFile("text.Loads", OBJECT));
    }

    private static WeakReference<ClassLoader> plugin() throws Exception {
        try (PluginLoader loader = new PluginLoader()) {
            loader.create("Plain");
            return new WeakReference<>(loader);
        }
    }

    private static final class Locker extends Definer {
        @Override
        public synchronized String toString() {
            return "under the lock";
        }
    }

    private static final class Talker extends Definer {
        private final Callable<String> text;

        Talker(Callable<String> text) {
            this.text = text;
        }

        @Override
        public String toString() {
            try {
                return text.call();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
