<sets>
  <set name="sessions" description="Every customer has left, so no session should remain." max-objects="0">
    <objects class="Shop.Session"/>
  </set>
</sets>
