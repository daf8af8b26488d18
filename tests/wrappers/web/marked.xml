<pipeline name="marked">
  <tokenizer/>
  <sentence-splitter/>
  <module class="marked.py:Marked"/>
</pipeline>
