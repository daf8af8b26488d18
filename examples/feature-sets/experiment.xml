<experiment name="Do affixes help?" pipeline="pipeline.xml">
  <corpus name="names" train="corpus.conll" folds="5"/>
  <vary name="set">
    <option name="words" features="word"/>
    <option name="words and affixes" features="word affixes"/>
  </vary>
</experiment>
