<!-- The CRF of section 6.2 of Konkol's thesis. `use` lists spaces and topic models from the folder `spaces`. -->
<pipeline name="semantics-2015">
  <param name="language" value="en"/>
  <param name="seed" value="0"/>
  <param name="trainer" value=""/>
  <param name="units" value="words stems"/>
  <param name="spaces" value="spaces"/>
  <param name="use" value=""/>
  <param name="sizes" value=""/>
  <param name="topics" value=""/>  <!-- An experiment may list topic models here once, for several values of `use`. -->
  <param name="lda" value="lda"/>
  <tokenizer language="${language}"/>
  <sentence-splitter language="${language}"/>
  <stemmer when="stems in ${units}" algorithm="hps" language="${language}"/>
  <topics when="lda-20 in ${use}" model="${spaces}/${language}-${lda}-20.safetensors" feature="topics-20"/>
  <topics when="lda-50 in ${use}" model="${spaces}/${language}-${lda}-50.safetensors" feature="topics-50"/>
  <topics when="lda-100 in ${use}" model="${spaces}/${language}-${lda}-100.safetensors" feature="topics-100"/>
  <topics when="lda-200 in ${use}" model="${spaces}/${language}-${lda}-200.safetensors" feature="topics-200"/>
  <topics when="lda-300 in ${use}" model="${spaces}/${language}-${lda}-300.safetensors" feature="topics-300"/>
  <topics when="lda-400 in ${use}" model="${spaces}/${language}-${lda}-400.safetensors" feature="topics-400"/>
  <topics when="lda-500 in ${use}" model="${spaces}/${language}-${lda}-500.safetensors" feature="topics-500"/>
  <sequence-ner encoding="BIO-2" trainer="${trainer}" seed="${seed}" calibrate="false">
    <features window="2">
      <word when="words in ${units}"/>
      <bag when="words in ${units}"/>
      <ngrams when="words in ${units}" min-count="2"/>
      <token-feature when="stems in ${units}" name="stem" id="stem"/>
      <bag when="stems in ${units}" of="stem"/>
      <ngrams when="stems in ${units}" of="stem" min-count="2"/>
      <orthography/>
      <shape/>
      <affixes lengths="2 3 4" window="0"/>
      <clusters when="hal in ${use}" space="${spaces}/${language}-hal.safetensors" sizes="${sizes}"/>
      <clusters when="coals in ${use}" space="${spaces}/${language}-coals.safetensors" sizes="${sizes}"/>
      <clusters when="ri in ${use}" space="${spaces}/${language}-ri.safetensors" sizes="${sizes}"/>
      <clusters when="beagle in ${use}" space="${spaces}/${language}-beagle.safetensors" sizes="${sizes}"/>
      <clusters when="pp in ${use}" space="${spaces}/${language}-pp.safetensors" sizes="${sizes}"/>
      <clusters when="s-hal in ${use}" space="${spaces}/${language}-s-hal.safetensors" sizes="${sizes}"/>
      <clusters when="s-coals in ${use}" space="${spaces}/${language}-s-coals.safetensors" sizes="${sizes}"/>
      <clusters when="s-ri in ${use}" space="${spaces}/${language}-s-ri.safetensors" sizes="${sizes}"/>
      <clusters when="s-beagle in ${use}" space="${spaces}/${language}-s-beagle.safetensors" sizes="${sizes}"/>
      <clusters when="s-pp in ${use}" space="${spaces}/${language}-s-pp.safetensors" sizes="${sizes}"/>
      <topics when="lda-20 in ${use}" feature="topics-20"/>
      <topics when="lda-50 in ${use}" feature="topics-50"/>
      <topics when="lda-100 in ${use}" feature="topics-100"/>
      <topics when="lda-200 in ${use}" feature="topics-200"/>
      <topics when="lda-300 in ${use}" feature="topics-300"/>
      <topics when="lda-400 in ${use}" feature="topics-400"/>
      <topics when="lda-500 in ${use}" feature="topics-500"/>
    </features>
  </sequence-ner>
</pipeline>
