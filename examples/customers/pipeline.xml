<pipeline name="customers">
  <param name="language" value="english"/>
  <param name="entities" value="customers.csv"/>
  <include pipeline="${language}" />
  <delete types="Location Misc Date Money Percent"/>
</pipeline>
