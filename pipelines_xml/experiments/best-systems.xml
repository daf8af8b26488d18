<!-- The bundled trainable pipelines, beside the best published linear models. -->
<experiment name="Best systems" pipeline="crf" seeds="0 1 2" calibrate="false">
  <corpus name="en" train="data/ner/conll2003/eng.train.gz" dev="data/ner/conll2003/eng.testa" test="data/ner/conll2003/eng.testb" language="en"/>
  <corpus name="es" train="data/ner/conll2002/esp.train.gz" dev="data/ner/conll2002/esp.testa" test="data/ner/conll2002/esp.testb" language="es"/>
  <corpus name="nl" train="data/ner/conll2002/ned.train.gz" dev="data/ner/conll2002/ned.testa" test="data/ner/conll2002/ned.testb" language="nl"/>
  <corpus name="cs" train="data/ner/cnec1.1-extended/train.conll.gz" dev="data/ner/cnec1.1-extended/dtest.conll" test="data/ner/cnec1.1-extended/etest.conll" language="cs"/>
  <vary name="system">
    <option name="crf"/>
    <option name="crf-semantic" pipeline="crf-semantic"/>
  </vary>
  <published source="Konkol 2015" system="crf" en="84.19" es="79.86" nl="76.19" cs="68.21"/>
  <published source="Konkol 2015" system="crf-semantic" en="89.44" es="83.08" nl="83.01" cs="74.08"/>
  <published source="Agerri and Rigau 2016" system="ixa-pipe-nerc" en="91.36" es="84.30" nl="84.91"/>
</experiment>
