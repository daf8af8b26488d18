<!-- Every learner, with the features of crf. -->
<experiment name="Learners" pipeline="crf" calibrate="false">
  <corpus name="en" train="data/ner/conll2003/eng.train.gz" dev="data/ner/conll2003/eng.testa" test="data/ner/conll2003/eng.testb" language="en"/>
  <corpus name="es" train="data/ner/conll2002/esp.train.gz" dev="data/ner/conll2002/esp.testa" test="data/ner/conll2002/esp.testb" language="es"/>
  <corpus name="nl" train="data/ner/conll2002/ned.train.gz" dev="data/ner/conll2002/ned.testa" test="data/ner/conll2002/ned.testb" language="nl"/>
  <corpus name="cs" train="data/ner/cnec1.1-extended/train.conll.gz" dev="data/ner/cnec1.1-extended/dtest.conll" test="data/ner/cnec1.1-extended/etest.conll" language="cs"/>
  <vary name="learner">
    <option name="CRF, AdaGrad"/>
    <option name="CRF, L-BFGS" trainer="lbfgs"/>
    <option name="Perceptron" algorithm="perceptron"/>
    <option name="MEMM" algorithm="memm"/>
    <option name="HMM" algorithm="hmm"/>
    <option name="MaxEnt" pipeline="maxent"/>
    <option name="SVM" pipeline="maxent" algorithm="svm"/>
  </vary>
  <published source="Konkol 2015, best MaxEnt" learner="MaxEnt" en="79.94" es="71.37" nl="72.53" cs="56.64"/>
</experiment>
