<objects class="Released$State"><where field="ordinal" equals="0"/></objects>
