<pipeline name="measures">
  <param name="units" value="kg m"/>
  <include pipeline="english"/>
  <module class="mine.py:Measures" units="${units}"/>
</pipeline>
