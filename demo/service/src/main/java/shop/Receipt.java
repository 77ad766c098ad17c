package shop;

/** What a customer gets for a purchase. */
record Receipt(long purchase, String customer, long cents) {}
