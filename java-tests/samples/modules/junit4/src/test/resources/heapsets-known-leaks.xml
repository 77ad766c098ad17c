<sets>
  <ignore class="shop.Order" field="ARCHIVE" reason="emptied every night"/>
</sets>
