<!-- What english, czech, spanish, dutch and german share. Their models were trained with exactly these features. -->
<pipeline name="names">
  <param name="language"/>
  <param name="model"/>
  <param name="entities" value=""/>
  <param name="dropout" value="0.5"/>
  <param name="vector-dropout" value="0.4"/>
  <param name="learning-rate" value="0.06"/>
  <param name="hidden" value="32"/>
  <param name="epochs" value="12"/>
  <param name="prune" value="0.05"/>
  <param name="calibrate" value="true"/>
  <tokenizer language="${language}"/>
  <sentence-splitter language="${language}"/>
  <sequence-ner model="${model}" encoding="BILOU" hidden="${hidden}" learning-rate="${learning-rate}" epochs="${epochs}"
                prune="${prune}" calibrate="${calibrate}">
    <features window="2">
      <word window="0" min-count="2" dropout="${dropout}"/>
      <word lowercase="true" window="1" min-count="2" dropout="${dropout}"/>
      <affixes lengths="1 2 3 4" window="0" min-count="3" dropout="${dropout}"/>
      <shape dropout="${dropout}"/>
      <orthography dropout="${dropout}"/>
      <pattern of="shape[-2] shape[-1] shape[0]" min-count="3" dropout="${dropout}"/>
      <pattern of="shape[-1] shape[0] shape[1]" min-count="3" dropout="${dropout}"/>
      <pattern of="shape[0] shape[1] shape[2]" min-count="3" dropout="${dropout}"/>
      <subwords vectors="bundled:crf-semantic/subwords.safetensors" window="1" dropout="${vector-dropout}"/>
      <casing space="bundled:crf-semantic/${language}.safetensors" dropout="${dropout}"/>
      <clusters space="bundled:crf-semantic/${language}.safetensors" dropout="${dropout}"/>
    </features>
  </sequence-ner>
  <rule-ner language="${language}" kinds="date time money percent"/>
  <merge/>
  <normalizer language="${language}"/>
  <coreference/>
  <disambiguator when="${entities}" entities="${entities}"/>
</pipeline>
