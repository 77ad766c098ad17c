import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Objects that differ only in their fields, or in their class's loader. */
public final class Doors {
    static final Thread.State OF_ANOTHER_ENUM = Thread.State.TERMINATED;

    enum State {
        OPEN,
        SHUT {
            @Override
            public String toString() {
                return "a constant with a class of its own";
            }
        }
    }

    static class Door {
        boolean closed;
        byte floor;
        char wing;
        short width;
        int number;
        long opened;
        float weight;
        double height;
        State state;
        Door next;
        final AtomicInteger visitors = new AtomicInteger();
    }

    /** Its own `closed` is always the opposite of the one that it hides. */
    static final class Gate extends Door {
        boolean closed;
    }

    static final List<Object> held = new ArrayList<>();

    private Doors() {}

    private static void build() throws Exception {
        Door previous = null;
        for (int number = 0; number < 10; number++) {
            Door door = number == 9 ? new Gate() : new Door();
            door.closed = number < 3 || number == 9;
            door.floor = (byte) -number;
            door.wing = (char) (0xfff0 + number);
            door.width = (short) (-1000 * number);
            door.number = number;
            door.opened = Long.MAX_VALUE - number;
            door.weight = number / 10f;
            door.height = number / 10.0;
            door.state = number < 2 ? null : number < 6 ? State.OPEN : State.SHUT;
            door.visitors.set(number * 1_000_003);
            door.next = previous;
            previous = door;
        }
        held.add(previous);
        held.add(new PluginLoader().create("Plain"));
        held.add(new PluginLoader().create("Plain"));
    }

    public static void main(String[] arguments) throws Exception {
        build();
        Turns.serve();
    }
}
