<!-- margent run examples/products examples/products/order.txt -->
<pipeline name="products">
  <include pipeline="english"/>
  <gazetteer lists="products.csv" entities="Product"/>
  <jape grammar="orders.jape" entities="Order Quantity"/>
  <merge/>
</pipeline>
