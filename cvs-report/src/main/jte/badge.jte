@param VerdictStyle style
<span class="badge ${style.style}">${style.sign} ${style.name()}</span>
