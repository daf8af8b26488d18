<!-- MODEL_CARD.md gives the model's data, licence and scores. -->
<pipeline name="english">
  <tokenizer language="en"/>
  <sentence-splitter language="en"/>
  <sequence-ner model="ner.safetensors"/>
  <rule-ner language="en" kinds="date time money percent"/>
  <merge/>
</pipeline>
