package shop;

class SearchTest extends Visit {}
