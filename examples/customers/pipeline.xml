<pipeline name="customers">
  <param name="base" value="english"/>
  <param name="entities" value="customers.csv"/>
  <include pipeline="${base}"/>
  <delete types="Location Misc Date Money Percent"/>
</pipeline>
