<sets>
  <set name="class" max-objects="0"><objects class="Released$Itme"/></set>
  <set name="generation" max-objects="0">
    <and><objects class="Released$Item"/><generation name="*nigth"/></and>
  </set>
  <set name="reference-field" max-objects="0">
    <reachable-objects>
      <from><objects class="Released$ClosedItem"/></from>
      <object-filter><objects class="Released$Pair"/></object-filter>
      <field-filter><class name="Released$Item"><allowed field="nxet"/></class></field-filter>
    </reachable-objects>
  </set>
  <set name="instance-field" max-objects="0">
    <objects class="Released$Item"><where field="sise" equals="1"/></objects>
  </set>
  <set name="constant" max-objects="0">
    <objects class="Released$Item"><where field="state" equals="RUNNABLE"/></objects>
  </set>
  <set name="primitive" max-objects="0">
    <objects class="Released$Item"><where field="size" equals="null"/></objects>
  </set>
  <set name="reference" max-objects="0">
    <objects class="Released$Item"><where field="state" at-least="1"/></objects>
  </set>
</sets>
