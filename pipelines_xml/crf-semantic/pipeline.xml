<!-- Untrained: margent train crf-semantic CORPUS -o FOLDER. RESOURCES.md says where its word knowledge comes from. -->
<pipeline name="crf-semantic">
  <param name="language" value="en"/>
  <param name="epochs" value="24"/>
  <param name="dropout" value="0.6"/>
  <param name="seed" value="0"/>
  <!-- For a language other than en, cs, es, nl and de, make a space with: margent semantics -->
  <param name="space" value="bundled:crf-semantic/${language}.safetensors"/>
  <param name="subwords" value="bundled:crf-semantic/subwords.safetensors"/>
  <param name="calibrate" value="true"/>
  <tokenizer language="${language}"/>
  <sentence-splitter language="${language}"/>
  <!-- A quick first stage, so that the second can see how each word fares elsewhere in the document. -->
  <sequence-ner tags-to="first-tag" encoding="BIOU" epochs="6" folds="4" seed="${seed}">
    <features window="2">
      <word lowercase="true"/>
      <affixes lengths="3 4" window="0"/>
      <shape/>
      <pattern of="shape[-1] shape[0] shape[1]"/>
      <casing space="${space}" window="0"/>
      <clusters space="${space}" window="1"/>
    </features>
  </sequence-ner>
  <sequence-ner hidden="64" epochs="${epochs}" learning-rate="0.07" margin="1" word-dropout="0.07" prune="0.05"
                seed="${seed}" calibrate="${calibrate}">
    <features window="2">
      <word dropout="${dropout}" window="1"/>
      <word dropout="${dropout}" lowercase="true"/>
      <affixes dropout="${dropout}" lengths="1 2 3 4 5" window="0"/>
      <character-ngrams dropout="${dropout}" window="0"/>
      <shape dropout="${dropout}"/>
      <orthography dropout="${dropout}" window="1"/>
      <casing dropout="${dropout}" space="${space}" id="casing"/>
      <clusters dropout="${dropout}" space="${space}"/>
      <subwords dropout="0.3" vectors="${subwords}" window="1"/>
      <learned-list dropout="${dropout}" window="1"/>
      <pattern dropout="${dropout}" of="shape[-2] shape[-1] shape[0]"/>
      <pattern dropout="${dropout}" of="shape[-1] shape[0] shape[1]"/>
      <pattern dropout="${dropout}" of="shape[0] shape[1] shape[2]"/>
      <pattern dropout="${dropout}" of="lower[-1] shape[0]"/>
      <pattern dropout="${dropout}" of="shape[0] lower[1]"/>
      <pattern dropout="${dropout}" of="casing[0] shape[0]"/>
      <previous-appearance dropout="0.4" name="first-tag" window="1"/>
    </features>
  </sequence-ner>
</pipeline>
