<pipeline name="english">
  <tokenizer language="en"/>
  <sentence-splitter language="en"/>
  <sequence-ner prune="0.28">
    <features window="2">
      <word window="1"/>
      <word lowercase="true"/>
      <affixes lengths="1 2 3 4 5" window="0" min-count="2"/>
      <shape/>
      <orthography/>
      <pattern of="shape[-2] shape[-1] shape[0]"/>
      <pattern of="shape[-1] shape[0] shape[1]"/>
      <pattern of="shape[0] shape[1] shape[2]"/>
    </features>
  </sequence-ner>
</pipeline>
