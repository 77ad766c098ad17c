package example;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** What the tests leak. Its methods keep new objects off the caller's stack. */
class Session {
    static final List<Object> REGISTRY = new ArrayList<>();

    Object payload;

    static WeakReference<Session> leak(int payloadBytes) {
        Session session = new Session();
        session.payload = new byte[payloadBytes];
        REGISTRY.add(session);
        return new WeakReference<>(session);
    }

    static void leak(Object object) {
        REGISTRY.add(object);
    }

    static final class Admin extends Session {}
}
