<!-- One outer level of crf-nested. It sees the entities found so far. -->
<pipeline expects="Token Sentence">
  <param name="level" value="2"/>
  <param name="seed" value="0"/>
  <sequence-ner level="${level}" encoding="BIO-2" seed="${seed}">
    <features window="2">
      <word lowercase="true"/>
      <affixes lengths="2 3 4" window="0"/>
      <shape/>
      <annotations id="inner"/>
      <pattern of="inner[-1] inner[0]"/>
      <pattern of="inner[0] inner[1]"/>
    </features>
  </sequence-ner>
</pipeline>
