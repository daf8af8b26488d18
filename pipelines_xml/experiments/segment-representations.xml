<!-- Chapter 7 of Konkol's thesis (2015), table 7.1. -->
<experiment name="Segment representations" pipeline="crf" calibrate="false">
  <corpus name="en" train="data/ner/conll2003/eng.train.gz" dev="data/ner/conll2003/eng.testa" test="data/ner/conll2003/eng.testb" language="en"/>
  <corpus name="es" train="data/ner/conll2002/esp.train.gz" dev="data/ner/conll2002/esp.testa" test="data/ner/conll2002/esp.testb" language="es"/>
  <corpus name="nl" train="data/ner/conll2002/ned.train.gz" dev="data/ner/conll2002/ned.testa" test="data/ner/conll2002/ned.testb" language="nl"/>
  <corpus name="cs" train="data/ner/cnec1.1-extended/train.conll.gz" dev="data/ner/cnec1.1-extended/dtest.conll" test="data/ner/cnec1.1-extended/etest.conll" language="cs"/>
  <vary name="learner">
    <option name="CRF"/>
    <option name="MaxEnt" pipeline="maxent" iterations="40"/>
  </vary>
  <vary param="encoding" values="IO IOU BIO-1 BIO-2 BIOU IEO-1 IEO-2 IEOU BIEO BILOU"/>
  <published source="Konkol 2015" learner="CRF" encoding="IO" en="83.64" es="79.66" nl="76.34" cs="68.41"/>
  <published source="Konkol 2015" learner="CRF" encoding="IOU" en="83.60" es="79.33" nl="76.62" cs="68.05"/>
  <published source="Konkol 2015" learner="CRF" encoding="BIO-1" en="83.61" es="79.80" nl="76.53" cs="68.90"/>
  <published source="Konkol 2015" learner="CRF" encoding="BIO-2" en="83.74" es="79.54" nl="76.23" cs="69.11"/>
  <published source="Konkol 2015" learner="CRF" encoding="BIOU" en="83.96" es="79.18" nl="76.56" cs="70.26"/>
  <published source="Konkol 2015" learner="CRF" encoding="IEO-1" en="83.79" es="79.86" nl="76.13" cs="69.34"/>
  <published source="Konkol 2015" learner="CRF" encoding="IEO-2" en="84.16" es="79.50" nl="77.17" cs="70.08"/>
  <published source="Konkol 2015" learner="CRF" encoding="IEOU" en="83.62" es="78.96" nl="76.79" cs="69.55"/>
  <published source="Konkol 2015" learner="CRF" encoding="BIEO" en="83.82" es="79.55"/>
  <published source="Konkol 2015" learner="CRF" encoding="BILOU" en="83.47" es="79.37"/>
  <published source="Konkol 2015" learner="MaxEnt" encoding="IO" en="78.66" es="70.45" nl="70.09" cs="53.48"/>
  <published source="Konkol 2015" learner="MaxEnt" encoding="IOU" en="79.94" es="70.93" nl="71.85" cs="54.33"/>
  <published source="Konkol 2015" learner="MaxEnt" encoding="BIO-1" en="78.27" es="70.35" nl="70.06" cs="53.45"/>
  <published source="Konkol 2015" learner="MaxEnt" encoding="BIO-2" en="79.15" es="71.37" nl="70.45" cs="54.99"/>
  <published source="Konkol 2015" learner="MaxEnt" encoding="BIOU" en="79.82" es="71.27" nl="72.53" cs="55.86"/>
  <published source="Konkol 2015" learner="MaxEnt" encoding="IEO-1" en="78.54" es="71.03" nl="71.07" cs="55.42"/>
  <published source="Konkol 2015" learner="MaxEnt" encoding="IEO-2" en="79.53" es="70.33" nl="70.91" cs="55.61"/>
  <published source="Konkol 2015" learner="MaxEnt" encoding="IEOU" en="79.85" es="70.76" nl="72.34" cs="56.64"/>
  <published source="Konkol 2015" learner="MaxEnt" encoding="BIEO" en="78.88" es="70.54"/>
  <published source="Konkol 2015" learner="MaxEnt" encoding="BILOU" en="79.50" es="70.71"/>
</experiment>
