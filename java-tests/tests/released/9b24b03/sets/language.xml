<?xml version="1.0" encoding="UTF-8"?>
<!-- Every element and attribute of the set language. -->
<sets>
  <ignore class="Released" field="KNOWN" reason="a known leak"/>
  <set name="item" report="false"><objects class="Released.Item"/></set>
  <set name="budget" description="All three limits." max-objects="100" max-bytes="10K" max-retained-bytes="1M">
    <ref set="item"/>
    <ignore class="Released" field="array"/>
  </set>
  <set name="exact"><objects class="Released$Item" subclasses="false"/></set>
  <set name="quiet" warnings="false" max-objects="0"><objects class="com.example.Absent"/></set>
  <set name="loader"><objects class="Released*" loader="Released$Loader"/></set>
  <set name="boot-loader"><objects class="Released*" loader="bootstrap"/></set>
  <set name="equals" max-objects="1"><objects class="Released$Item"><where field="state" equals="CLOSED"/></objects></set>
  <set name="not-equals"><objects class="Released$Item"><where field="next.next" not-equals="null"/></objects></set>
  <set name="range">
    <objects class="Released$Item"><where field="size" at-least="2"/><where field="size" at-most="5"/></objects>
  </set>
  <set name="or"><or><objects class="Released$Pair"/><objects class="Released$Item[]"/></or></set>
  <set name="not"><and><ref set="item"/><not><objects class="*$ClosedItem"/></not></and></set>
  <set name="roots"><and><ref set="item"/><roots/></and></set>
  <set name="allowed">
    <reachable-objects>
      <from><objects class="Released$Worker"/></from>
      <object-filter><ref set="item"/></object-filter>
      <field-filter><class name="Released$Worker"><allowed field="current"/></class></field-filter>
    </reachable-objects>
  </set>
  <set name="forbidden">
    <reachable-objects>
      <from><objects class="Released$Pair"/></from>
      <object-filter><or><objects class="Released$Pair"/><ref set="item"/></or></object-filter>
      <field-filter><class name="Released$Pair"><forbidden field="left"/></class></field-filter>
    </reachable-objects>
  </set>
  <set name="retained"><retained-objects><objects class="Released$Item[]"/></retained-objects></set>
  <set name="generation"><and><ref set="item"/><generation name="*noon"></and></set>
  <set name="strong"><and><ref set="item"/><strong-reachable/></and></set>
  <set name="weak-soft"><and><ref set="item"/><weak-soft-reachable/></and></set>
  <set name="finalization"><and><ref set="item"/><pending-finalization/></and></set>
  <set name="unreachable"><and><ref set="item"/><unreachable/></and></set>
</sets>
