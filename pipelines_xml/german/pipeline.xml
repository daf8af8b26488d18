<!-- MODEL_CARD.md gives the model's data, licence and scores. With `entities`, a CSV of your own, names are linked to it. -->
<pipeline name="german">
  <param name="entities" value=""/>
  <include pipeline="../common/names.xml" language="de" dropout="0.4" vector-dropout="0.3" model="ner.safetensors"/>
</pipeline>
