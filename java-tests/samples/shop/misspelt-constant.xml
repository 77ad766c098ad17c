<set name="open doors" max-objects="0">
  <objects class="shop.Door"><where field="state" equals="OPNE"/></objects>
</set>
