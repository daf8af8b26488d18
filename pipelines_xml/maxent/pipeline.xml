<!-- Untrained: margent train maxent CORPUS -o FOLDER. It has the features of crf. -->
<pipeline name="maxent">
  <param name="language" value="en"/>
  <param name="algorithm" value="maxent"/>
  <param name="trainer" value="lbfgs"/>
  <param name="encoding" value="BILOU"/>
  <param name="iterations" value="100"/>
  <param name="calibrate" value="true"/>
  <tokenizer language="${language}"/>
  <sentence-splitter language="${language}"/>
  <classifier-ner algorithm="${algorithm}" trainer="${trainer}" encoding="${encoding}" iterations="${iterations}"
                  calibrate="${calibrate}"/>
</pipeline>
