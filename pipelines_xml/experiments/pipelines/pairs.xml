<pipeline name="pairs">
  <param name="entities"/>
  <param name="similarity" value="combination"/>
  <param name="alignment" value="greedy"/>
  <module class="pairs.py:Pairs" entities="${entities}" similarity="${similarity}"
          alignment="${alignment}" candidates="0" known-aliases="false"/>
</pipeline>
