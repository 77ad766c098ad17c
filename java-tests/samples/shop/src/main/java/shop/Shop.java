package shop;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** With {@code -Dshop.bug=true} it forgets to drop its listeners, until a shutdown hook hides that. */
public final class Shop {
    static final List<Session> LISTENERS = new CopyOnWriteArrayList<>();
    static final Door ENTRANCE = new Door();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (!Boolean.getBoolean("shop.untidy")) {
                LISTENERS.clear();
            }
        }));
    }

    private Shop() {}

    /** Begins a visit. */
    public static Session logIn() {
        Session session = new Session();
        LISTENERS.add(session);
        return session;
    }

    /** Ends a visit. */
    public static void logOut(Session session) {
        if (!Boolean.getBoolean("shop.bug")) {
            LISTENERS.remove(session);
        }
    }
}
