<!-- Konkol and Konopík (2011), section 3, where L-BFGS took 271 s and GIS 486 s. -->
<experiment name="GIS and L-BFGS" pipeline="pipelines/maxent-2011.xml" metrics="word strict">
  <corpus name="cs" train="data/ner/cnec1.1-extended/train.conll.gz" test="data/ner/cnec1.1-extended/etest.conll" columns="word lemma tag ner"/>
  <vary param="trainer" values="lbfgs gis"/>
  <vary param="iterations" values="10 40 160"/>
</experiment>
