<!-- Chapter 8 of Konkol's thesis (2015), tables 8.1 and 8.2. The OpenOffice row needs a Czech Hunspell dictionary. -->
<experiment name="Morphology in NER" pipeline="pipelines/morphology.xml" metrics="strict lenient" seeds="0 1 2">
  <corpus name="cnec1" train="data/ner/cnec1.1-extended/train.conll.gz" dev="data/ner/cnec1.1-extended/dtest.conll" test="data/ner/cnec1.1-extended/etest.conll"/>
  <corpus name="cnec2" train="data/ner/cnec2.0-extended/train.rebuilt.conll.gz" dev="data/ner/cnec2.0-extended/dtest.conll" test="data/ner/cnec2.0-extended/etest.conll"/>
  <vary name="approach">
    <option name="Baseline"/>
    <option name="OpenOffice" lemmatizer="hunspell" unit="lemma"/>
    <option name="HPS" stemmer="hps" unit="stem"/>
    <option name="HMM" lemmatizer="hmm" unit="lemma"/>
    <option name="PDT" lemmatizer="pdt" unit="lemma"/>
    <option name="Majka" lemmatizer="majka" unit="lemma"/>
    <option name="MorphoDiTa" lemmatizer="morphodita" unit="lemma"/>
    <option name="Snowball" stemmer="snowball" unit="stem"/>
  </vary>
  <published source="Konkol 2015" approach="Baseline" cnec1.dev="67.87" cnec1="68.05" cnec2.dev="72.52" cnec2="71.20"/>
  <published source="Konkol 2015" approach="OpenOffice" cnec1.dev="74.41" cnec1="70.55" cnec2.dev="74.51" cnec2="71.59"/>
  <published source="Konkol 2015" approach="HPS" cnec1.dev="74.23" cnec1="71.05" cnec2.dev="73.82" cnec2="71.66"/>
  <published source="Konkol 2015" approach="HMM" cnec1.dev="76.09" cnec1="73.18" cnec2.dev="75.85" cnec2="73.03"/>
  <published source="Konkol 2015" approach="PDT" cnec1.dev="76.84" cnec1="74.23" cnec2.dev="76.62" cnec2="74.37"/>
  <published source="Konkol 2015" approach="Majka" cnec1.dev="75.30" cnec1="72.32" cnec2.dev="75.42" cnec2="72.87"/>
  <published source="Konkol 2015" approach="MorphoDiTa" cnec1.dev="77.07" cnec1="73.66" cnec2.dev="76.58" cnec2="74.31"/>
  <published source="Konkol 2015" metric="lenient" approach="Baseline" cnec1.dev="74.47" cnec1="74.69" cnec2.dev="78.69" cnec2="77.79"/>
  <published source="Konkol 2015" metric="lenient" approach="OpenOffice" cnec1.dev="80.81" cnec1="77.33" cnec2.dev="80.53" cnec2="78.51"/>
  <published source="Konkol 2015" metric="lenient" approach="HPS" cnec1.dev="80.68" cnec1="78.09" cnec2.dev="80.02" cnec2="78.73"/>
  <published source="Konkol 2015" metric="lenient" approach="HMM" cnec1.dev="82.05" cnec1="79.19" cnec2.dev="81.98" cnec2="79.94"/>
  <published source="Konkol 2015" metric="lenient" approach="PDT" cnec1.dev="82.92" cnec1="79.84" cnec2.dev="83.11" cnec2="80.23"/>
  <published source="Konkol 2015" metric="lenient" approach="Majka" cnec1.dev="81.42" cnec1="78.89" cnec2.dev="81.70" cnec2="79.74"/>
  <published source="Konkol 2015" metric="lenient" approach="MorphoDiTa" cnec1.dev="82.79" cnec1="79.86" cnec2.dev="82.34" cnec2="80.45"/>
</experiment>
