<sets>
  <set name="sessions" max-objects="0"><objects class="shop.Session"/></set>
  <set name="invoices" max-retained-bytes="1M"><objects class="shop.Invoice"/></set>
</sets>
