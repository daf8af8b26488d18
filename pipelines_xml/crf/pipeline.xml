<!-- Untrained: margent train crf CORPUS -o FOLDER -->
<pipeline name="crf">
  <param name="language" value="en"/>
  <param name="algorithm" value="crf"/>
  <param name="trainer" value=""/>
  <param name="encoding" value="BIOU"/>
  <param name="epochs" value="12"/>
  <param name="seed" value="0"/>
  <param name="calibrate" value="true"/>
  <tokenizer language="${language}"/>
  <sentence-splitter language="${language}"/>
  <sequence-ner algorithm="${algorithm}" trainer="${trainer}" encoding="${encoding}" epochs="${epochs}"
                learning-rate="0.1" seed="${seed}" calibrate="${calibrate}">
    <features window="2">
      <word/>
      <word lowercase="true"/>
      <affixes lengths="1 2 3 4 5" window="0"/>
      <shape/>
      <orthography/>
      <pattern of="shape[-2] shape[-1] shape[0]"/>
      <pattern of="shape[-1] shape[0] shape[1]"/>
      <pattern of="shape[0] shape[1] shape[2]"/>
    </features>
  </sequence-ner>
</pipeline>
