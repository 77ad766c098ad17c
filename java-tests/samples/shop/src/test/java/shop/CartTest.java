package shop;

class CartTest extends Visit {}
