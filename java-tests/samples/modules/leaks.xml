<sets>
  <set name="orders" max-objects="0"><objects class="shop.Order"/></set>
  <set name="invoices" max-objects="0"><objects class="shop.Invoice"/></set>
</sets>
