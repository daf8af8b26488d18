<!-- Konkol's thesis (2015), tables 6.2 and 6.5. docs/studies.md says how to build the spaces. -->
<experiment name="Stems, clusters and topics together" pipeline="pipelines/semantics-2015.xml"
            topics="lda-20 lda-50 lda-100 lda-200 lda-300 lda-400 lda-500">
  <corpus name="en" train="data/ner/conll2003/eng.train.gz" dev="data/ner/conll2003/eng.testa" test="data/ner/conll2003/eng.testb" language="en"/>
  <corpus name="es" train="data/ner/conll2002/esp.train.gz" dev="data/ner/conll2002/esp.testa" test="data/ner/conll2002/esp.testb" language="es"/>
  <corpus name="nl" train="data/ner/conll2002/ned.train.gz" dev="data/ner/conll2002/ned.testa" test="data/ner/conll2002/ned.testb" language="nl"/>
  <corpus name="cs" train="data/ner/cnec1.1-extended/train.conll.gz" dev="data/ner/cnec1.1-extended/dtest.conll" test="data/ner/cnec1.1-extended/etest.conll" language="cs"/>
  <vary name="features">
    <option name="Words" units="words"/>
    <option name="Stems" units="stems"/>
    <option name="Words and stems"/>
    <option name="HAL-100" use="hal" sizes="100"/>
    <option name="HAL" use="hal"/>
    <option name="S-HAL" use="s-hal"/>
    <option name="LDA-50" use="lda-50"/>
    <option name="LDA" use="${topics}"/>
    <option name="All word clusters" use="hal coals ri beagle pp"/>
    <option name="All clusters" use="hal coals ri beagle pp s-hal s-coals s-ri s-beagle s-pp"/>
    <option name="All word clusters + LDA" use="hal coals ri beagle pp ${topics}"/>
    <option name="All clusters + LDA" use="hal coals ri beagle pp s-hal s-coals s-ri s-beagle s-pp ${topics}"/>
    <option name="HAL + COALS + S-COALS + LDA" use="hal coals s-coals ${topics}"/>
  </vary>
  <published source="Konkol 2015" features="Words" en="84.19" es="79.86" nl="76.19" cs="68.21"/>
  <published source="Konkol 2015" features="Stems" en="84.00" es="79.73" nl="77.09" cs="69.29"/>
  <published source="Konkol 2015" features="Words and stems" en="84.80" es="79.71" nl="77.18" cs="69.25"/>
  <published source="Konkol 2015" features="HAL-100" en="87.82" es="81.70" nl="80.72" cs="71.98"/>
  <published source="Konkol 2015" features="HAL" en="88.62" es="82.06" nl="81.95" cs="72.74"/>
  <published source="Konkol 2015" features="S-HAL" en="87.41" es="81.44" nl="79.89" cs="70.76"/>
  <published source="Konkol 2015" features="LDA-50" en="85.05" es="80.50" nl="77.54" cs="70.27"/>
  <published source="Konkol 2015" features="LDA" en="85.92" es="81.52" nl="79.04" cs="70.49"/>
  <published source="Konkol 2015" features="All word clusters" en="87.92" es="83.08" nl="81.86" cs="72.34"/>
  <published source="Konkol 2015" features="All clusters" en="89.32" es="82.10" nl="82.04" cs="72.82"/>
  <published source="Konkol 2015" features="All word clusters + LDA" en="88.33" es="83.08" nl="82.08" cs="73.11"/>
  <published source="Konkol 2015" features="All clusters + LDA" en="89.44" es="82.43" nl="82.21" cs="73.58"/>
  <published source="Konkol 2015" features="HAL + COALS + S-COALS + LDA" en="89.18" es="82.74" nl="83.01" cs="74.08"/>
</experiment>
