package shop;

/** A customer's visit. */
public final class Session {
    final byte[] cart = new byte[1000];
}
