<!-- Konkol's thesis (2015), table 6.3. docs/studies.md says how to build the spaces. -->
<experiment name="Semantic spaces" pipeline="pipelines/semantics-2015.xml">
  <corpus name="en" train="data/ner/conll2003/eng.train.gz" dev="data/ner/conll2003/eng.testa" test="data/ner/conll2003/eng.testb" language="en"/>
  <corpus name="es" train="data/ner/conll2002/esp.train.gz" dev="data/ner/conll2002/esp.testa" test="data/ner/conll2002/esp.testb" language="es"/>
  <corpus name="nl" train="data/ner/conll2002/ned.train.gz" dev="data/ner/conll2002/ned.testa" test="data/ner/conll2002/ned.testb" language="nl"/>
  <corpus name="cs" train="data/ner/cnec1.1-extended/train.conll.gz" dev="data/ner/cnec1.1-extended/dtest.conll" test="data/ner/cnec1.1-extended/etest.conll" language="cs"/>
  <vary param="use" values="hal coals ri beagle pp s-hal s-coals s-ri s-beagle s-pp"/>
  <vary param="sizes" values="100 500 1000 5000"/>
  <published source="Konkol 2015" use="beagle" sizes="100" en="86.16" es="81.11" nl="79.28" cs="70.51"/>
  <published source="Konkol 2015" use="beagle" sizes="500" en="86.46" es="81.11" nl="79.23" cs="70.40"/>
  <published source="Konkol 2015" use="beagle" sizes="1000" en="87.09" es="80.72" nl="79.43" cs="70.34"/>
  <published source="Konkol 2015" use="beagle" sizes="5000" en="86.24" es="80.55" nl="79.16" cs="70.83"/>
  <published source="Konkol 2015" use="coals" sizes="100" en="86.15" es="80.99" nl="80.57" cs="71.56"/>
  <published source="Konkol 2015" use="coals" sizes="500" en="85.67" es="80.49" nl="78.96" cs="70.77"/>
  <published source="Konkol 2015" use="coals" sizes="1000" en="85.68" es="80.14" nl="78.63" cs="70.17"/>
  <published source="Konkol 2015" use="coals" sizes="5000" en="85.30" es="79.87" nl="77.75" cs="70.12"/>
  <published source="Konkol 2015" use="hal" sizes="100" en="87.82" es="81.70" nl="80.72" cs="71.98"/>
  <published source="Konkol 2015" use="hal" sizes="500" en="87.29" es="81.15" nl="80.62" cs="71.92"/>
  <published source="Konkol 2015" use="hal" sizes="1000" en="87.02" es="80.93" nl="79.53" cs="71.07"/>
  <published source="Konkol 2015" use="hal" sizes="5000" en="85.75" es="81.08" nl="78.44" cs="71.02"/>
  <published source="Konkol 2015" use="pp" sizes="100" en="84.24" es="80.02" nl="77.41" cs="69.49"/>
  <published source="Konkol 2015" use="pp" sizes="500" en="84.49" es="80.20" nl="77.46" cs="69.31"/>
  <published source="Konkol 2015" use="pp" sizes="1000" en="84.90" es="79.95" nl="77.46" cs="69.49"/>
  <published source="Konkol 2015" use="pp" sizes="5000" en="84.38" es="80.10" nl="77.05" cs="69.63"/>
  <published source="Konkol 2015" use="ri" sizes="100" en="86.24" es="80.59" nl="79.44" cs="70.50"/>
  <published source="Konkol 2015" use="ri" sizes="500" en="86.11" es="80.49" nl="78.51" cs="71.05"/>
  <published source="Konkol 2015" use="ri" sizes="1000" en="86.19" es="80.63" nl="77.87" cs="70.68"/>
  <published source="Konkol 2015" use="ri" sizes="5000" en="84.61" es="80.28" nl="78.51" cs="70.14"/>
  <published source="Konkol 2015" use="s-beagle" sizes="100" en="85.29" es="80.34" nl="77.63" cs="69.66"/>
  <published source="Konkol 2015" use="s-beagle" sizes="500" en="85.73" es="80.75" nl="78.20" cs="69.17"/>
  <published source="Konkol 2015" use="s-beagle" sizes="1000" en="86.09" es="80.20" nl="78.49" cs="70.44"/>
  <published source="Konkol 2015" use="s-beagle" sizes="5000" en="86.21" es="79.87" nl="78.08" cs="70.17"/>
  <published source="Konkol 2015" use="s-coals" sizes="100" en="85.69" es="80.63" nl="79.39" cs="70.00"/>
  <published source="Konkol 2015" use="s-coals" sizes="500" en="85.67" es="80.66" nl="79.27" cs="70.89"/>
  <published source="Konkol 2015" use="s-coals" sizes="1000" en="85.34" es="80.10" nl="78.68" cs="70.07"/>
  <published source="Konkol 2015" use="s-coals" sizes="5000" en="85.32" es="79.74" nl="77.74" cs="70.26"/>
  <published source="Konkol 2015" use="s-hal" sizes="100" en="86.52" es="81.20" nl="78.80" cs="70.10"/>
  <published source="Konkol 2015" use="s-hal" sizes="500" en="86.57" es="80.69" nl="78.97" cs="70.38"/>
  <published source="Konkol 2015" use="s-hal" sizes="1000" en="86.27" es="80.47" nl="78.42" cs="70.47"/>
  <published source="Konkol 2015" use="s-hal" sizes="5000" en="86.02" es="80.24" nl="78.18" cs="69.76"/>
  <published source="Konkol 2015" use="s-pp" sizes="100" en="84.84" es="79.84" nl="76.92" cs="69.57"/>
  <published source="Konkol 2015" use="s-pp" sizes="500" en="84.97" es="79.66" nl="77.14" cs="69.53"/>
  <published source="Konkol 2015" use="s-pp" sizes="1000" en="84.97" es="79.57" nl="76.96" cs="70.14"/>
  <published source="Konkol 2015" use="s-pp" sizes="5000" en="84.89" es="79.64" nl="77.66" cs="69.64"/>
  <published source="Konkol 2015" use="s-ri" sizes="100" en="85.89" es="80.33" nl="78.55" cs="69.57"/>
  <published source="Konkol 2015" use="s-ri" sizes="500" en="85.89" es="80.05" nl="78.90" cs="70.05"/>
  <published source="Konkol 2015" use="s-ri" sizes="1000" en="85.93" es="80.41" nl="78.18" cs="69.10"/>
  <published source="Konkol 2015" use="s-ri" sizes="5000" en="85.70" es="80.40" nl="78.49" cs="70.16"/>
</experiment>
