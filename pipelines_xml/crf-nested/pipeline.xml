<!-- Untrained: margent train crf-nested CORPUS -o FOLDER. It finds nested entities from the inside out. -->
<pipeline name="crf-nested">
  <param name="language" value="en"/>
  <param name="seed" value="0"/>
  <tokenizer language="${language}"/>
  <sentence-splitter language="${language}"/>
  <sequence-ner level="1" encoding="BIO-2" seed="${seed}"/>
  <include pipeline="level.xml" level="2"/>
  <include pipeline="level.xml" level="3"/>
</pipeline>
