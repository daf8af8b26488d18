<!-- MODEL_CARD.md gives the model's data, licence and scores. With `entities`, a CSV of your own, names are linked to it. -->
<pipeline name="dutch">
  <param name="entities" value=""/>
  <include pipeline="../common/names.xml" language="nl" model="ner.safetensors"/>
</pipeline>
