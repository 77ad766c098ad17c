import java.lang.management.ManagementFactory;
import java.net.URL;
import java.security.Provider;
import java.security.Security;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import javax.management.JMException;
import javax.management.NotificationEmitter;
import javax.management.ObjectName;
import javax.management.StandardMBean;

/** Plugins that each leave something of theirs with the JDK. */
public final class InRegistries {
    private InRegistries() {}

    /** A security provider. */
    public static final class AsProvider extends Provider implements Runnable {
        private static final long serialVersionUID = 1;

        @SuppressWarnings("deprecation")
        public AsProvider() {
            super("plugin", 1.0, "provides nothing");
        }

        @Override
        public void run() {
            Security.addProvider(this);
        }
    }

    /** A handler of the root logger. */
    public static final class AsHandler extends StreamHandler implements Runnable {
        @Override
        public void run() {
            Logger.getLogger("").addHandler(this);
        }
    }

    /** The last handler of exceptions. */
    public static final class AsLastResort implements Runnable {
        @Override
        public void run() {
            Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> thrown.printStackTrace());
        }
    }

    /** A listener to the JVM's memory. */
    public static final class AsListener implements Runnable {
        @Override
        public void run() {
            ((NotificationEmitter) ManagementFactory.getMemoryMXBean())
                    .addNotificationListener((notification, handback) -> {}, null, null);
        }
    }

    /** The factory of handlers for URLs. */
    public static final class AsFactory implements Runnable {
        @Override
        public void run() {
            URL.setURLStreamHandlerFactory(protocol -> null);
        }
    }

    /** An MBean. */
    public static final class AsBean implements Runnable {
        @Override
        public void run() {
            try {
                ManagementFactory.getPlatformMBeanServer()
                        .registerMBean(new StandardMBean(this, Runnable.class), new ObjectName("plugin:type=Bean"));
            } catch (JMException unexpected) {
                throw new IllegalStateException(unexpected);
            }
        }
    }
}
