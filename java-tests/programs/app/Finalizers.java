import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.concurrent.CountDownLatch;

/** Blocks the finalizer thread and drops ten finalizable objects. Any order lets them be finalized. */
@SuppressWarnings("deprecation")
public final class Finalizers {
    static final CountDownLatch BLOCKED = new CountDownLatch(1);
    static final CountDownLatch RELEASED = new CountDownLatch(1);
    static final CountDownLatch FINALIZED = new CountDownLatch(10);

    static final class Blocker {
        @Override
        protected void finalize() throws InterruptedException {
            BLOCKED.countDown();
            RELEASED.await();
        }
    }

    static final class Waiting {
        @Override
        protected void finalize() {
            FINALIZED.countDown();
        }
    }

    private Finalizers() {}

    public static void main(String[] args) throws Exception {
        new Blocker();
        System.gc();
        BLOCKED.await();
        ReferenceQueue<Object> gone = new ReferenceQueue<>();
        PhantomReference<?>[] phantoms = new PhantomReference<?>[10];
        for (int i = 0; i < phantoms.length; i++) {
            phantoms[i] = new PhantomReference<>(new Waiting(), gone);
        }
        Turns.serve(order -> {
            RELEASED.countDown();
            FINALIZED.await();
            for (int left = phantoms.length; left > 0; ) {
                System.gc();
                left -= gone.poll() == null ? 0 : 1;
            }
            return "done";
        });
    }
}
