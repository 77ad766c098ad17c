<sets>
  <set name="items" description="Every item of the program." max-objects="0">
    <objects class="Released$Item"/>
    <ignore class="Released" field="KNOWN" reason="fixed in 4.2"/>
  </set>
  <set name="loaders"><objects class="Released$Loader"/></set>
  <set name="workers" max-objects="1" max-bytes="1M" max-retained-bytes="1G"><objects class="Released$Worker"/></set>
</sets>
