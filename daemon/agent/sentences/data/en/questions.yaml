# Questions, and under `guess` the keywords that are tried when no sentence fits.
expansion_rules:
  asks: "[hey|hi|ok|so|and] [charger|nightwatt] [,] (what|when|where|how|which|is|are|has|have|did|does|do (i|we|you)|am|any|<tell>) {anything}"
  tell: "[(can|could|would|will) you] (tell me|show [me]|give me|let me know|check|list|read [out]|remind me [of]|display|get [me]|report|do you know|any idea|i (want|would like|need) to (know|see)|i wonder|i was wondering|(can|could) i (see|have|get))"
  what_is: "([<tell>] what (is|are|s)|<tell> [what]|how (is|are))"
  whether: "<tell> (if|whether)"
  when: "[<tell>] (when|[at] what time|how soon)"
  how_much: "[<tell>] how (much|many)"
  subject: "(it|she|you|we|i|<car>|<charger>|<charging>)"
  energy: "(energy|electricity|power|kwh|money|charge|juice|units)"
  state: "([still|now|actually|already] (charging|being charged|getting charged|on|off|running|plugged [in]|connected|working|active|paused|stopped|online|offline|ok|alright|drawing power|on charge|done|finished|ready) [charging] [ok|properly|or not])"
  level: "[<the>] [current] [<car> [s]] (battery [level|percent[age]|status|charge|state|%]|charge (level|percent[age]|state)|state of charge|soc|percentage|level)"
  plan: "[<the>] [current] [charge|charging] (plan|schedule)"
  spent: "(spen(d|t)|pa(y|id)|use[d]|charge[d]|save[d]|cost [me|us]|add[ed]|consume[d]|put in|take[n]|draw[n]|get|got)"

intents:
  ask_time:
    data:
      - sentences:
          - "[<tell>] what (time|day|date|day of the week) (is it|it is|is)"
          - "[<what_is>] [the] [current|local|today[s] [s]] (time|date|time and date|date and time) [is]"
          - "((do you have|have you got|got) the time|what time (do you have|have you got))"
  ask_price:
    data:
      - sentences:
          - "(is (it|this|that|now|<power>|<price>)|are (we|<price>)|<whether> (it is|we are)|will it be|is) {details} [in|on|at|during] (<off_peak>|<peak>|cheap|expensive|high|low) [or (not|<peak>|<off_peak>)]"
          - "[<what_is>|what will|<how_much> (is|are)] <price> [of (<power>|a kwh)] [<per_kwh>] [is|be|like]"
          - "(<how_much>|[<tell>] what) [is|does|will|do] (<power>|a kwh|one kwh|a unit) [cost[s|ing]|be] [<per_kwh>]"
          - "(<how_much>|what) (am i|are we|do i|do we) pay[ing] [for <power>] [<per_kwh>]"
          - "(<how_much>|what) (is it|does it cost) <per_kwh>"
          - "how (expensive|cheap) is (<power>|it)"
          - "(what|which) (rate|tariff|price) (am i|are we) (on|paying)"
          - "is (it|now|this) a good time to charge"
          - "(<off_peak>|<peak>) [<now>] ?"
          - "is <off_peak> (on|active|over)"
          - "has <off_peak> (started|begun|ended)"
  ask_window:
    data:
      - sentences:
          - "(<when>|[<tell>] how long (until|before)|how much longer [until]) [is|are|does|do|will] [it|the|my] [be] [next] (<off_peak>|<peak>) [next] [start[s]|begin[s]|end[s]|finish[es]|kick in|stop|over|be|is|again]"
          - "[<what_is>] [the|my] (next <off_peak>|off peak (hours|times|window[s]|period[s]))"
          - "how (long|much longer) (is|does|will) [it] [be|stay] <off_peak> [last|for|go on]"
          - "<when> (is|does|will|do|are) (it|<power>|<price>) [next] [get|be|become|go|turn] (<cheap>|drop|down|up|expensive|change) [again|next]"
          - "until when is (it|<power>) (<off_peak>|cheap)"
  ask_prices:
    data:
      - sentences:
          - "<when> (is|are|will) (it|<power>|<price>) {details} [be] [the] (cheapest|lowest|most expensive|highest|dearest) [to charge]"
          - "(<when> is|[<what_is>]) [the] (cheapest|best|lowest) (time|hour[s]|price|rate|slot|period) {details} [to charge|for charging]"
          - "[<what_is>] [the] {details} [electricity|power|energy] (prices|rates) [like|looking like]"
          - "<when> should i charge"
  ask_status:
    data:
      - sentences:
          - "(is|are) <subject> <state>"
          - "<whether> <subject> (is|are|s) <state>"
          - "[<what_is>] [<the>|a] [current] [<car>|<charger>|charging|charge] [s] (status|state|situation|progress|update|overview) [update|report|check]"
          - "(what|how) (is|are) <subject> (doing|going|up to|getting on|coming along|looking)"
          - "(what is (going on|happening|up) [with <subject>]|how are things|how is <subject>|is (everything|all) (ok|alright|fine|good)|check [on] (<car>|<charger>))"
          - "(has|did) <subject> (start[ed]|stop[ped]|finish[ed]|begun) [charging]"
          - "did (i|we) [remember to] plug [<thing>] in [<thing>]"
          - "(how fast|at what (power|rate|speed)|how many (kw|kilowatts|amps)) (is|are) <subject> (charging|drawing|pulling|going) [at]"
          - "how much (power|current) is <subject> (drawing|pulling|using|taking|getting|delivering|charging (at|with))"
          - "[<what_is>] [the] [current] (charging|charge) (power|speed|rate|current)"
          - "(is anything|(which|what) car is) (charging|plugged in|connected)"
          - "(are there|is there) any (problem[s]|fault[s]|error[s]|warning[s])"
      - sentences: ["[<car>] [still] (charging|plugged in) [<now>] ?"]
        slots: {elliptic: true}
      - sentences:
          - "[<what_is>|how high is] <level> [is] [at|on|like|looking]"
          - "[<tell>] how (full|charged|empty|low) (is <it>|<it_is>)"
          - "<how_much> (battery|charge|percent|juice) [is [there]|do (i|we) have|does <it> have|has <it> [got]|have (i|we) [got]|<it> has|is <it> (at|on)] [left|remaining]"
          - "<how_much> is [left] in <car>"
          - "what (percent[age]|level|charge|%) (is <it>|am i|are we) [at|on]"
          - "what is (<it>|<the> charge) (at|on|charged to)"
          - "(what is <the> [current] charge|where is <it> at)"
          - "is <it> (full|fully charged|charged|empty|(at|above|over|below|under) <any_percent>)"
        slots: {view: battery}
      - sentences:
          - "[<what_is>] [<the>] [current] [charging] (mode|settings|limits)"
          - "<what_is> [<the>] [current] {limit:which} [set to]"
          - "(what|which) [charging] (mode|limits) (is|are|am) [<subject>] (in|on|set [to]|active|using)"
          - "is [<subject> (in|on)] {mode:which} (mode|charging) [on|active|enabled]"
          - "(is there|do i have) a {limit:which} [set]"
        slots: {view: limits}
      - sentences:
          - "(<how_much>|what) [<energy>] (has|have|did|is) [<subject>] [been] (<spent>|costing|gone in) (so far|this (session|time|charge)|since (i|we) plugged in)"
          - "how much so far"
          - "(<how_much>|what) (has|is|does) (this|the current) (charge|session) (cost|costing) [me] [so far]"
        slots: {view: stay}
  ask_range:
    data:
      - sentences:
          - "[<what_is>|<how_much>] [<the>] [current|remaining] [<car> [s]] range [do (i|we) have|does <it> have|is [there]|have i got] [left]"
          - "how far (can|could|will) (i|we|<it>) (go|drive|get) [on (this|the current) charge]"
          - "<how_much> (km|miles) [of range] (do (i|we) have|can (i|we) (drive|go|do)|are|have i got|does <it> have) [left]"
  ask_why:
    data:
      - sentences:
          - "([<tell>|explain] why|how come) [is|are|did|has|have|does|do|will|was|would] [not] [<subject>] [is|are|s|has|did] [still|already] [not] [been|being] (charg(e|ed|ing)|start[ed|ing]|stop[ped|ping]|paus(e|ed|ing)|wait[ing]|on|off|running|idle|held off|working|full|ready|doing (that|nothing|anything)|do that) [charging] [so slowly|slowly|so slow]"
          - "what is taking so long"
          - "why ([is (<charging>|it)] so slow|is nothing happening|no charging|not|is that|the (wait|delay))"
          - "why"
          - "explain [yourself|that|why|<charging>|(the|your) decision[s]|what (you are doing|is going on|happened)]"
          - "what (is|are) <subject> waiting for"
          - "what is (the (reason|problem|hold up|holdup)|wrong [with <subject>])"
  ask_plan:
    data:
      - sentences:
          - "<when> (will|does|is|are|do|would|should) <subject> [next] [going to|planning to|plan to|scheduled to|due to] [be] (start[ing]|begin|charg(e|ed|ing)|finish[ed]|done|ready|full|fully charged|stop|end|complete[d]|resume|reach|hit|get to|at|kick in) [to charge|charging] [next|again]"
          - "<when> <subject> [will|is going to] [be] (start[s]|charge[s]|finish[es]|done|ready|full) [charging]"
          - "(<when> is|<what_is>) [<the>] next (charge|charging session|session) [planned|scheduled]"
          - "[<what_is>] [tonight[s] [s]|today [s]|your] <plan> [is|look like|like]"
          - "what (is|have you [got]) (planned|scheduled)"
          - "(how long|how much (longer|time)) [is] [left|to go|remaining] [(until|before) [<it_is>|<charging> is|<subject>] (full|done|charged|ready|finished|finishes|starts [charging]|fully charged|<reach> <any_percent>|[at] <percent>)]"
          - "how (long|much longer) (will|does|would) <subject> (take|need|charge [for]|be charging) [to (charge|finish|fill up|reach|get to)]"
          - "(<how_much>|what) (will|is|would|does) (it|that|this|[the] {details} <charging>|tonight) [going to] cost [me|us] [to charge]"
          - "<how_much> [<energy>] (will|are|is) <subject> [going to] (charge|add|use|need)"
          - "(will <subject>|(is|are) <subject> going to) (be (ready|full|charged|fully charged|done|finished|at|charging)|charge|start [charging]|make it|finish|reach|get to|have enough [charge]|have) {details} [in time|on time]"
          - "(am i|are we|is <subject>) on (track|schedule)"
          - "(can|could) <it> (be|reach|get to|make) {details}"
          - "(eta|when|how long)"
  ask_goals:
    data:
      - sentences:
          - "[<what_is>] [all] [<the>] [current|next|active] [charge|charging] (goal[s]|target[s]|schedules|departure time) [are|is|set to]"
          - "(what|which) <goal> (do (i|we) have|are [there]|have i|is|did i) [set [up]|active|got]"
          - "(do (i|we) have|is there|are there|have i [got|set]|did i set|any) [a|any] <goal> [set [up]]"
  ask_history:
    data:
      - sentences:
          - "(<how_much>|[<tell>] what) [<energy>] (did|have|has|was|were) [<subject>] {details} [<charging>] [been] <spent> [on [<charging>|<power>|<car>]|for <charging>|charging|to charge] [so far|in total|altogether|overall]"
          - "(<how_much>|<tell> what) [<energy>] <subject> [have] <spent> [on <charging>] [so far]"
          - "<how_much> <energy> [went in[to]]"
          - "([<what_is>]|what (was|were)|<how_much> (was|were|is)) [<the>] {details} [total] [charging|charge] (costs|history|total[s]|spend[ing]|bill|savings|usage|consumption|summary|stats|statistics|sessions) [of charging|for charging] [so far]"
          - "(what (was|were)|<how_much> was|<what_is>) [<the>] {details} (total [charging] cost|charging cost|cost (of|for) charging) [so far]"
          - "(what was|<how_much> was|<what_is>|<tell>) [<the>] [cost] {details} {period} [s] [charging|charge] [cost]"
          - "[charging] cost [for|of] {period}"
          - "(how often|how many times) (did|have) <subject> charge[d]"
          - "how much am i (saving|spending) [on charging]"
          - "did <subject> charge"
      - sentences:
          - "(<how_much>|what) [<energy>] (did|was) <the> (last|latest|previous) (charge|[charging] session) [cost [me]|add|use]"
          - "(<when> (was|did) (<the>|<subject>) last|<tell> <the> last) (charge[d]|[charging] session)"
          - "last (charge|session) [cost]"
        slots: {last_charge: true}
  ask_trip:
    data:
      - sentences:
          - "(can|could|will|would) (i|we|<it>) (make [it]|drive|do|go|manage|get|cover) [a] <distance> [trip|drive] [{round_trip}] [without (charging|stopping)|on (this|one|the current) charge]"
          - "((do|will) (i|we) have|is there|is (that|it|<car>|the charge)|have i got|does <it> have) enough [charge|battery|range] (for|to (drive|go|do)) [a] <distance> [trip|drive] [{round_trip}]"
          - "<how_much> [charge|battery|percent|energy] (do|will|would) (i|we) need (for|to (drive|go)) [a] <distance> [trip|drive] [{round_trip}]"
  ask_facts:
    data:
      - sentences: ["what (do you (remember|know about me)|have you remembered)"]
  ask_small_talk:
    data:
      - sentences: ["help [me]", "what (can|do) you do", "what can i (say|ask [you]|do)", "how does (this|it) work", "who are you"]
        slots: {reply: help}
      - sentences: ["(thanks|thank you|cheers) [a lot|very much|so much]"]
        slots: {reply: welcome}
      - sentences: ["(hello|hi|hey|hiya|good (morning|afternoon|evening)) [there]"]
        slots: {reply: hello}
  guess:
    data:
      - sentences: ["{anything} (why|how come) {anything} (charg(e|ed|er|ing)|car|wallbox|battery|stop[ped]|start[ed]) {anything}"]
        slots: {intent: ask_why}
      - sentences: ["<asks> (cost[s]|spen(d|t|ding)|paid|save[d]|savings|kwh|energy|bill|charged) {anything} ({period}|in {month}) {anything}"]
        slots: {intent: ask_history}
      - sentences: ["<asks> {period} {anything} (cost[s]|spen(d|t|ding)|bill|total|charging) {anything}"]
        slots: {intent: ask_history}
      - sentences: ["<asks> (cheapest|prices|rates) {anything}"]
        slots: {intent: ask_prices}
      - sentences: ["<asks> (peak|cheap|price|rate|tariff|expensive) {anything}"]
        slots: {intent: ask_price}
      - sentences: ["<asks> (goal[s]|target[s]) {anything}"]
        slots: {intent: ask_goals}
      - sentences: ["[hey|so|and] [charger] [,] [<tell>] (when|how long|what time|will) {anything} (charg(e|ed|ing)|ready|full|finish[ed]|done) {anything}", "<asks> (plan[ned]|schedule[d]) {anything}"]
        slots: {intent: ask_plan}
      - sentences: ["<asks> (charg(e|ed|er|ing)|wallbox|battery|plugged|status) {anything}"]
        slots: {intent: ask_status}
