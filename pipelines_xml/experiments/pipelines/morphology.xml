<!-- The recogniser of section 8.2 of Konkol's thesis, without its gazetteers. `unit` is the Token feature that it sees. -->
<pipeline name="morphology">
  <param name="language" value="cs"/>
  <param name="stemmer" value=""/>
  <param name="lemmatizer" value=""/>
  <param name="unit" value="string"/>
  <param name="seed" value="0"/>
  <tokenizer language="${language}"/>
  <sentence-splitter language="${language}"/>
  <stemmer when="${stemmer}" algorithm="${stemmer}" language="${language}"/>
  <lemmatizer when="${lemmatizer}" algorithm="${lemmatizer}" language="${language}"/>
  <sequence-ner seed="${seed}" calibrate="false">
    <features window="2">
      <word min-count="2"/>
      <token-feature id="unit" name="${unit}" min-count="2"/>
      <token-feature name="${unit}" match="^.." min-count="5"/>
      <token-feature name="${unit}" match="^..." min-count="5"/>
      <token-feature name="${unit}" match="^...." min-count="5"/>
      <token-feature name="${unit}" match="..$" min-count="5"/>
      <token-feature name="${unit}" match="...$" min-count="5"/>
      <token-feature name="${unit}" match="....$" min-count="5"/>
      <bag of="unit" min-count="2"/>
      <ngrams of="unit" min-count="2"/>
      <orthography/>
      <shape/>
      <pattern of="shape[-2] shape[-1] shape[0] shape[1] shape[2]" min-count="5"/>
    </features>
  </sequence-ner>
</pipeline>
