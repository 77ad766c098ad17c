package shop;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.springframework.stereotype.Component;

/** Collects what happens during one request. */
@Component
class AuditTrail implements Filter {
    record Event(Instant time, String what) {}

    private static final ThreadLocal<List<Event>> EVENTS = ThreadLocal.withInitial(ArrayList::new);

    private final Leaks leaks;

    AuditTrail(Leaks leaks) {
        this.leaks = leaks;
    }

    static void add(String what) {
        EVENTS.get().add(new Event(Instant.now(), what));
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        try {
            chain.doFilter(request, response);
        } finally {
            // The leak: the server's threads outlive the request, and so do their thread-local lists.
            if (!leaks.on()) {
                EVENTS.remove();
            }
        }
    }
}
