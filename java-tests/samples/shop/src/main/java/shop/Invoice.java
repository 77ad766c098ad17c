package shop;

/** No test loads it. */
public final class Invoice {}
