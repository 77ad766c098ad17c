package shop;

class CheckoutTest extends Visit {}
