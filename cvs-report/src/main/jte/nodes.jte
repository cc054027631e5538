@import java.util.List
@param List<NodePages> chunks
<section id="lookup">
<h2>One node</h2>
<div class="card">
<form><input id="node-name" type="search" list="node-names" placeholder="A node's name" aria-label="A node's name" autocomplete="off"> <button>Show</button> <small><a href="./measurements.csv">measurements.csv</a> has the values of all.</small></form>
<datalist id="node-names"></datalist>
<div id="node" aria-live="polite"></div>
@for(NodePages chunk : chunks)<template data-nodes="${chunk.nodes()}" data-packed="${chunk.packed()}"></template>
@endfor
</div>
<script>$unsafe{HtmlPages.asset("nodes.js")}</script>
</section>
