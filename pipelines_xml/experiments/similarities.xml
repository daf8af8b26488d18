<!-- Chapter 9 of Konkol's thesis (2015), table 9.1, which is for person names of another Czech corpus.
     python -m benchmarks.slavicner FOLDER writes the data; give that folder as the data folder. -->
<experiment name="Similarities" pipeline="pipelines/pairs.xml" metrics="pairs" entities="${data}/all.csv">
  <corpus name="persons" train="dev-persons.jsonl" test="test-persons.jsonl" given="entities"/>
  <corpus name="all" train="dev.jsonl" test="test.jsonl" given="entities"/>
  <vary name="method">
    <option name="combination"/>
    <option name="combination, hungarian" alignment="hungarian"/>
    <option name="levenshtein" similarity="levenshtein" alignment="none"/>
    <option name="damerau" similarity="damerau" alignment="none"/>
    <option name="jaro-winkler" similarity="jaro-winkler" alignment="none"/>
    <option name="jaccard-1" similarity="jaccard-1" alignment="none"/>
    <option name="jaccard-2" similarity="jaccard-2" alignment="none"/>
    <option name="jaccard-3" similarity="jaccard-3" alignment="none"/>
    <option name="overlap-1" similarity="overlap-1" alignment="none"/>
    <option name="overlap-2" similarity="overlap-2" alignment="none"/>
    <option name="overlap-3" similarity="overlap-3" alignment="none"/>
    <option name="dice-1" similarity="dice-1" alignment="none"/>
    <option name="dice-2" similarity="dice-2" alignment="none"/>
    <option name="dice-3" similarity="dice-3" alignment="none"/>
    <option name="prefix-max" similarity="prefix-max" alignment="none"/>
    <option name="prefix-min" similarity="prefix-min" alignment="none"/>
    <option name="lcs-max" similarity="lcs-max" alignment="none"/>
    <option name="lcs-min" similarity="lcs-min" alignment="none"/>
    <option name="levenshtein, aligned" similarity="levenshtein"/>
    <option name="damerau, aligned" similarity="damerau"/>
    <option name="jaro-winkler, aligned" similarity="jaro-winkler"/>
    <option name="jaccard-1, aligned" similarity="jaccard-1"/>
    <option name="jaccard-2, aligned" similarity="jaccard-2"/>
    <option name="jaccard-3, aligned" similarity="jaccard-3"/>
    <option name="overlap-1, aligned" similarity="overlap-1"/>
    <option name="overlap-2, aligned" similarity="overlap-2"/>
    <option name="overlap-3, aligned" similarity="overlap-3"/>
    <option name="dice-1, aligned" similarity="dice-1"/>
    <option name="dice-2, aligned" similarity="dice-2"/>
    <option name="dice-3, aligned" similarity="dice-3"/>
    <option name="prefix-max, aligned" similarity="prefix-max"/>
    <option name="prefix-min, aligned" similarity="prefix-min"/>
    <option name="lcs-max, aligned" similarity="lcs-max"/>
    <option name="lcs-min, aligned" similarity="lcs-min"/>
  </vary>
  <published source="Konkol 2015" method="combination" persons="97.11"/>
  <published source="Konkol 2015" method="levenshtein" persons="83.75"/>
  <published source="Konkol 2015" method="damerau" persons="83.75"/>
  <published source="Konkol 2015" method="jaro-winkler" persons="83.85"/>
  <published source="Konkol 2015" method="jaccard-1" persons="85.74"/>
  <published source="Konkol 2015" method="jaccard-2" persons="89.33"/>
  <published source="Konkol 2015" method="jaccard-3" persons="86.94"/>
  <published source="Konkol 2015" method="overlap-1" persons="90.43"/>
  <published source="Konkol 2015" method="overlap-2" persons="93.52"/>
  <published source="Konkol 2015" method="overlap-3" persons="92.22"/>
  <published source="Konkol 2015" method="dice-1" persons="85.64"/>
  <published source="Konkol 2015" method="dice-2" persons="89.33"/>
  <published source="Konkol 2015" method="dice-3" persons="87.04"/>
  <published source="Konkol 2015" method="prefix-max" persons="79.36"/>
  <published source="Konkol 2015" method="prefix-min" persons="79.66"/>
  <published source="Konkol 2015" method="lcs-max" persons="84.65"/>
  <published source="Konkol 2015" method="lcs-min" persons="91.63"/>
</experiment>
