<sets>
  <ignore class="example.KnownLeaksTest" field="ACCEPTED" reason="accepted for now"/>
  <ignore class="example.OfAnotherModule" field="cache"/>
</sets>
