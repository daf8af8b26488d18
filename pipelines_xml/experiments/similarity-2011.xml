<!-- Konkol and Konopík (2011): similarity to groups of words in a COALS space, which docs/studies.md says how to build.
     The paper does not list its groups, so these are ours. -->
<experiment name="Word similarity" pipeline="pipelines/maxent-2011.xml" metrics="word strict">
  <corpus name="cs" train="data/ner/cnec1.1-extended/*.conll*" folds="10" columns="word lemma tag ner"/>
  <vary name="similarity">
    <option name="Basic"/>
    <option name="Big groups" groups="groups/big.lst"/>
    <option name="Small groups" groups="groups/small.lst"/>
    <option name="Single words" groups="groups/single.lst"/>
  </vary>
  <published source="Konkol and Konopík 2011" similarity="Basic" cs="72.94"/>
  <published source="Konkol and Konopík 2011" similarity="Big groups" cs="73.08"/>
  <published source="Konkol and Konopík 2011" similarity="Small groups" cs="72.76"/>
  <published source="Konkol and Konopík 2011" similarity="Single words" cs="72.72"/>
</experiment>
