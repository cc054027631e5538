@import gg.jte.Content
@param String title
@param boolean charts
@param Content nav
@param Content body
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>$unsafe{HtmlPages.asset("page.css")}$unsafe{charts ? HtmlPages.uplot("uPlot.min.css") : ""}</style>
</head>
<body>
<nav><div><b>CVS</b>${nav}<button id="theme" type="button" hidden>Light / dark</button></div></nav>
<main>
${body}
</main>
<script>$unsafe{HtmlPages.asset("page.js")}</script>
@if(charts)
<script>$unsafe{HtmlPages.uplot("uPlot.iife.min.js")}</script>
<script>$unsafe{HtmlPages.asset("charts.js")}</script>
@endif
</body>
</html>
