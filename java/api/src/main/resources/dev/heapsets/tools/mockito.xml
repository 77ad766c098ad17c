<sets>
  <ignore class="org.mockito.*" field="*" reason="Mockito keeps its mocks, their stubs and their calls"/>
</sets>
