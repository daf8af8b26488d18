<!-- A recogniser that sees the guesses of `english`, so it only has to learn where your corrections differ. -->
<pipeline name="corrected">
  <param name="entities" value=""/>
  <include pipeline="english" entities=""/>
  <rename to-set="guesses"/>
  <sequence-ner epochs="24">
    <features window="2">
      <annotations set="guesses" types="Person Organization Location Misc Date Money Percent" window="1" dropout="0.1"/>
      <word lowercase="true"/>
      <affixes lengths="2 3 4" window="0"/>
      <shape/>
      <clusters space="bundled:crf-semantic/en.safetensors"/>
      <subwords vectors="bundled:crf-semantic/subwords.safetensors" window="1"/>
    </features>
  </sequence-ner>
  <delete set="guesses" types="*"/>
  <normalizer language="en"/>
  <coreference/>
  <disambiguator entities="${entities}"/>
</pipeline>
