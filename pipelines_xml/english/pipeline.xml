<!-- MODEL_CARD.md gives the model's data, licence and scores. With `entities`, a CSV of your own, names are linked to it. -->
<pipeline name="english">
  <param name="entities" value=""/>
  <include pipeline="../common/names.xml" language="en" model="ner.safetensors"/>
</pipeline>
