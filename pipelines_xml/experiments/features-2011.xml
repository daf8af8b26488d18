<!-- Konkol and Konopík (2011): the basic features, and what each kind adds. -->
<experiment name="Features of the 2011 paper" pipeline="pipelines/maxent-2011.xml" metrics="word strict" iterations="40">
  <corpus name="cs" train="data/ner/cnec1.1-extended/*.conll*" folds="10" columns="word lemma tag ner"/>
  <vary name="features">
    <option name="Basic"/>
    <option name="Words for lemmas" features="word morphology patterns capitalisation gazetteers learned-lists"/>
    <option name="No morphology" features="lemma patterns capitalisation gazetteers learned-lists"/>
    <option name="No patterns" features="lemma morphology capitalisation gazetteers learned-lists"/>
    <option name="No capitalisation" features="lemma morphology patterns gazetteers learned-lists"/>
    <option name="No gazetteers" features="lemma morphology patterns capitalisation learned-lists"/>
    <option name="No learned lists" features="lemma morphology patterns capitalisation gazetteers"/>
  </vary>
  <published source="Konkol and Konopík 2011" features="Basic" cs="72.94"/>
</experiment>
