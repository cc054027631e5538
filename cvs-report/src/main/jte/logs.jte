@import java.util.List
@param List<String> logs
@for(String log : logs)@if(FindingCards.href(log).isEmpty())<span class="log">${log}</span>@else<a class="log" href="${FindingCards.href(log)}">${log}</a>@endif @endfor
