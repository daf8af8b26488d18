<!-- Konkol's thesis (2015), table 6.4. docs/studies.md says how to build the spaces. -->
<experiment name="Topics" pipeline="pipelines/semantics-2015.xml">
  <corpus name="en" train="data/ner/conll2003/eng.train.gz" dev="data/ner/conll2003/eng.testa" test="data/ner/conll2003/eng.testb" language="en"/>
  <corpus name="es" train="data/ner/conll2002/esp.train.gz" dev="data/ner/conll2002/esp.testa" test="data/ner/conll2002/esp.testb" language="es"/>
  <corpus name="nl" train="data/ner/conll2002/ned.train.gz" dev="data/ner/conll2002/ned.testa" test="data/ner/conll2002/ned.testb" language="nl"/>
  <corpus name="cs" train="data/ner/cnec1.1-extended/train.conll.gz" dev="data/ner/cnec1.1-extended/dtest.conll" test="data/ner/cnec1.1-extended/etest.conll" language="cs"/>
  <vary param="use" values="lda-20 lda-50 lda-100 lda-200 lda-300 lda-400 lda-500"/>
  <vary param="lda" values="lda s-lda"/>
  <published source="Konkol 2015" use="lda-20" lda="lda" en="85.19" es="80.55" nl="76.99" cs="69.80"/>
  <published source="Konkol 2015" use="lda-20" lda="s-lda" en="84.83" es="80.54" nl="77.33" cs="70.61"/>
  <published source="Konkol 2015" use="lda-50" lda="lda" en="85.05" es="80.50" nl="77.54" cs="70.27"/>
  <published source="Konkol 2015" use="lda-50" lda="s-lda" en="84.88" es="80.51" nl="77.18" cs="70.29"/>
  <published source="Konkol 2015" use="lda-100" lda="lda" en="85.25" es="80.33" nl="77.48" cs="70.02"/>
  <published source="Konkol 2015" use="lda-100" lda="s-lda" en="85.22" es="80.14" nl="77.22" cs="70.15"/>
  <published source="Konkol 2015" use="lda-200" lda="lda" en="85.29" es="80.22" nl="77.59" cs="69.92"/>
  <published source="Konkol 2015" use="lda-200" lda="s-lda" en="85.11" es="79.93" nl="77.31" cs="70.53"/>
  <published source="Konkol 2015" use="lda-300" lda="lda" en="85.01" es="80.07" nl="77.17" cs="69.73"/>
  <published source="Konkol 2015" use="lda-300" lda="s-lda" en="84.96" es="79.89" nl="77.41" cs="70.14"/>
  <published source="Konkol 2015" use="lda-400" lda="lda" en="84.98" es="79.94" nl="77.37" cs="69.69"/>
  <published source="Konkol 2015" use="lda-400" lda="s-lda" en="84.79" es="79.93" nl="77.30" cs="70.44"/>
  <published source="Konkol 2015" use="lda-500" lda="lda" en="85.06" es="79.96" nl="77.20" cs="70.02"/>
  <published source="Konkol 2015" use="lda-500" lda="s-lda" en="84.88" es="79.91" nl="77.21" cs="70.02"/>
</experiment>
