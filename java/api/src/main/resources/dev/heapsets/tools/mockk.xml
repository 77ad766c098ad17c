<sets>
  <ignore class="io.mockk.*" field="*" reason="MockK keeps its mocks, their stubs and their calls"/>
</sets>
