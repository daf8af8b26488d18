<!-- Nested entities of CNEC 2.0: its 46 types and 4 containers, without the auxiliary marks. -->
<experiment name="Nested entities">
  <corpus name="cs" train="data/ner/cnec2.0/plain/*train*" dev="data/ner/cnec2.0/plain/*dtest*"
          test="data/ner/cnec2.0/plain/*etest*" map="s= f= ?= segm= cap= lower= upper=" language="cs"/>
  <vary name="system">
    <option name="Outermost only" pipeline="crf" encoding="BIO-2"/>
    <option name="Three levels" pipeline="crf-nested"/>
  </vary>
</experiment>
