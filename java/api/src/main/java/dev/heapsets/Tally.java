package dev.heapsets;

/** A number of objects and their shallow size. */
public final class Tally {
    private final long objects;
    private final long bytes;

    Tally(long objects, long bytes) {
        this.objects = objects;
        this.bytes = bytes;
    }

    /**
     * Counts the objects.
     *
     * @return their number
     */
    public long objects() {
        return objects;
    }

    /**
     * Measures the objects.
     *
     * @return their shallow size
     */
    public long bytes() {
        return bytes;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Tally && objects == ((Tally) other).objects && bytes == ((Tally) other).bytes;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(31 * objects + bytes);
    }

    @Override
    public String toString() {
        return objects + (objects == 1 ? " object, " : " objects, ") + bytes + " B";
    }
}
