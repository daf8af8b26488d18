<pipeline name="features">
  <param name="features" value="word"/>
  <tokenizer language="en"/>
  <sentence-splitter language="en"/>
  <sequence-ner>
    <features window="2">
      <word when="word in ${features}"/>
      <affixes when="affixes in ${features}" lengths="2 3 4" window="0"/>
      <shape when="shape in ${features}"/>
    </features>
  </sequence-ner>
</pipeline>
