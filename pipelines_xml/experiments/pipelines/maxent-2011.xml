<!-- The basic recogniser of Konkol and Konopík (2011). Its input brings the Prague Dependency Treebank's lemmas and tags. -->
<pipeline name="maxent-2011" expects="Token Sentence Token.lemma Token.tag">
  <param name="features" value="lemma morphology patterns capitalisation gazetteers learned-lists"/>
  <param name="trainer" value="lbfgs"/>
  <param name="iterations" value="100"/>
  <param name="spaces" value="spaces"/>
  <param name="groups" value=""/>
  <classifier-ner trainer="${trainer}" iterations="${iterations}" encoding="BIO-2" calibrate="false">
    <features window="3">
      <token-feature when="lemma in ${features}" name="lemma" match="^.[^-_`]*" window="2"/>
      <word when="word in ${features}" window="2"/>
      <!-- Part of speech; gender; number; case; person; and agreement in gender, number and case. -->
      <token-feature when="morphology in ${features}" name="tag" match="^."/>
      <token-feature when="morphology in ${features}" name="tag" match="^..(.)"/>
      <token-feature when="morphology in ${features}" name="tag" match="^...(.)"/>
      <token-feature when="morphology in ${features}" name="tag" match="^....(.)"/>
      <token-feature when="morphology in ${features}" name="tag" match="^.{7}(.)"/>
      <agreement when="morphology in ${features}" name="tag" match="^..([^-]{3})"/>
      <matches when="patterns in ${features}" pattern="\d+"/>
      <matches when="patterns in ${features}" pattern="1\d{3}|20\d\d"/>
      <matches when="patterns in ${features}" pattern="0?[1-9]|[12]\d|3[01]"/>
      <matches when="patterns in ${features}" pattern="[IVXLC]+|\p{Lu}"/>
      <matches when="patterns in ${features}" pattern=".*(\p{L}\d|\d\p{L}).*"/>
      <capitalisation when="capitalisation in ${features}"/>
      <!-- The lemmas say which words the tagger's dictionary lists as forenames, surnames, places, companies and so on. -->
      <token-feature when="gazetteers in ${features}" name="lemma" match="_;([A-Z])"/>
      <learned-list when="learned-lists in ${features}"/>
      <similarity when="${groups}" space="${spaces}/cs-coals.safetensors" groups="${groups}" window="0"/>
    </features>
  </classifier-ner>
</pipeline>
