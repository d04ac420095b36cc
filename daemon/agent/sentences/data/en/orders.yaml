# The phrases that say what to do. {details} takes any run of the phrases in details.yaml.
expansion_rules:
  gauge: "[<the>] [current] [car [s]] (dash[board]|display|screen|app|gauge|battery [level|percentage|charge]|charge [level]|soc|state of charge|level)"
  destination: "[up|down|over|out] to [see|visit] [the|my|our] ([new|san|st|los] {place} [s]|work|office|airport)"
  start: "(start[ing]|begin|commence|initiate|kick off|activate|enable|trigger|force [start]|fire up|power up|turn back on)"
  stop: "(stop[ping]|paus(e|ing)|halt|end|cancel|abort|quit|cease|interrupt|suspend|terminate|kill|cut [off]|disable|deactivate|hold|delay|postpone|block)"
  switch: "(turn[ing]|switch[ing]|flip|flick|put|power|shut[ting]|knock)"
  do_not: "[<i>] (do not|never) [(want|need) [you|<thing>] to|let <thing>]"
  charge_to: "[to|at|on|as|of|is|=|should be|up to|down to]"
  max_percent: "(above|over|past|beyond|[to] more than|higher than)"
  holiday: "(away|gone|out of (town|the country)|abroad|travel[l]ing|(on|off on) (holiday[s]|vacation|leave|a [business|work] trip)|not (home|here|around|at home))"

intents:
  resume:
    data:
      - sentences:
          - "(resume|resuming|continue|unpause|un pause|carry on [with]|restart|re enable|reenable) [[the] (normal|automatic|regular|usual|scheduled|smart|auto)] (<charging>|[<the>] [charging] (schedule|plan|goals|operation|service|automation|mode)) [again] [as (normal|usual|planned|before|scheduled)]"
          - "(resume|continue|unpause|un pause|carry on) [again] [as (normal|usual|planned|before|scheduled)]"
          - "[go|switch|get|put <thing>|set <thing>|switch <thing>] back (to|on) [the|my|your] (normal|automatic|auto|usual|regular|schedule|plan) [charging|mode|schedule|operation|plan|routine]"
          - "(return|revert|switch|go) to [the|my] (normal|automatic|auto|schedule|plan) [charging|schedule|operation]"
          - "(<remove>|end|lift|undo|release) [<the>] [manual] (override|pause|hold|stop|start|boost|suspension) [order|command]"
          - "(<remove>|end|stop|turn off|switch off|exit) [<the>] (holiday|vacation|away) [mode]"
          - "(follow|stick to|use) [<the>] [normal|usual] (schedule|plan) [again]"
          - "[let <thing>] charge (as (normal|usual|planned|scheduled)|normally|automatically) [again]"
          - "(i am|we are) (back [home] [from [my|our] (holiday|vacation|trip)] [early]|home again)"
          - "(automatic [again]|auto again)"
          - "(take (over|control|it from here)|take back control|do your (thing|own thing)|(decide|manage it) (yourself|for yourself)) [again]"
          - "stop (overriding|the override)"
          - "(hand|give) [the] control back"
          - "let <the> (schedule|plan|timer) (take over|run|decide|handle it|do its (thing|job)) [again]"
          - "(normal|regular) (charging|service|schedule) [again]"
          - "(pick up where you left off|[go] back to what you were doing|as you were|business as usual)"
  start:
    data:
      - sentences:
          - "<start> (<charging>|a [new|manual] (charge|charging session)|<charger>|to charge) [up]"
          - "(start|restart) [up] <charger> [up]"
          - "<switch> (on (<charger>|<charging>)|(<charger>|<charging>) [back] on|back on (<charger>|<charging>))"
          - "(get[ting]|set|start|have|want|need) <thing> (charging|going|to (start charging|start|charge))"
          - "[<i>] (want|need|would like) (<thing> (charging|to start charging|to charge)|<charging> to (start|begin))"
          - "(send|give) [some] (power|juice) to <car>"
          - "<it> needs (a charge|charging|to charge) <now>"
          - "(get|start) (<charging>|<charger>) (going|started|running)"
          - "get (charging|(started|going|on) (with|on) <charging>)"
          - "(charger|charging|wallbox|charge|<charger>) (on|start)"
          - "(put|get|stick|pop|have) <thing> on (charge|to charge)"
          - "(get|put) some (charge|juice|power|energy) in[to] <thing>"
          - "(run|use) <charger>"
          - "to (start|begin) <charging>"
          - "(allow|unblock) charging"
          - "(boost|force|fast|bump|emergency|manual) (charge|charging)"
          - "boost"
          - "give <thing> (a [little] (boost|top up|charge)|some (juice|charge|power))"
          - "charge [<thing>] [up] to <percent> [,] (and [then]|then) stop [there|charging]"
          - "give <thing> a <amount> (boost|top up|charge)"
          - "(let|make) <thing> charge"
          - "[<i>] (need|want) (a (charge|top up|boost)|some (charge|juice))"
      - sentences: ["(start|begin) [{details} up]", "<switch> {details} [back] on", "(fire {details} up|kick it off)"]
        slots: {bare: true}
      - sentences: ["(would|do) you mind charging"]
        slots: {polite: true}
      - sentences: ["(keep [<thing>|on] (charging|going)|carry on charging|continue charging)"]
        slots: {carry_on: true}
  charge:
    data:
      - sentences: ["charge [<thing>] [up]", "top [<thing>] up", "juice [<thing>] up", "(do|schedule|plan|set up|program) a (charge|top up)", "set <thing> to charge"]
      - sentences: ["top [<thing>] up [with] ({percent} <percent_sign>|<range>)"]
        slots: {add: true}
      - sentences: ["fill [<thing>] [up]", "top [<thing>] off"]
        slots: {fill: true}
  stop:
    data:
      - sentences:
          - "<stop> (<charging>|<charger>)"
          - "<stop> <thing> [from] charging"
          - "<switch> (off (<charger>|<charging>)|(<charger>|<charging>) (off|down))"
          - "shut down <charger>"
          - "(charger|charging|wallbox|charge|<charger>) (off|stop|pause)"
          - "(hold off|wait) [on|with|to] (<charging>)"
          - "put <charging> on (hold|pause)"
          - "[<i>] (want|need|would like) (<charging>|<thing>) (to (stop|pause) [charging]|stopped|paused|off)"
          - "(take a break|give it a (rest|break)|pull the plug|<i_am> done charging)"
          - "make <thing> stop [charging]"
          - "(cut|kill) the power"
          - "(enough charging|that is enough charging|take a break from charging)"
          - "(keep|leave) (<charger>|<charging>) off"
      - sentences: ["(stop|pause|halt|abort|hold off) [that]", "<switch> {details} off", "cut it off"]
        slots: {bare: true}
      - sentences: ["wait {details} {until} <time>"]
      - sentences: ["wait (for|until) (<off_peak>|it is (<off_peak>|<cheap>)) [to charge|before charging]"]
        slots: {until_off_peak: true}
      - sentences: ["no more charging", "no charging", "<i> do not want <thing> charging", "<do_not> (charge|start charging) [<thing>] [any more|anymore]"]
        slots: {doubt: true}
  mode:
    data:
      - sentences:
          - "[go|<set> [<thing>|<charging>]] [back|over] (to|into|in|on) [the] ({mode} [only] [charging] [mode|power]|{mode_name:mode} (mode|charging))"
          - "[<set>] [the|<thing> [s]] [charging|charge] mode [(of|on|for) <thing>] [back] [to|,|=] ({mode}|{mode_name:mode}) [only]"
          - "[use|enable|activate|select|choose|start|set|go|turn on|switch on] [the] ({mode} [only] (mode|charging)|{mode_name:mode} mode) [on|again]"
          - "(turn|switch) {mode} (mode|charging) [back] on"
          - "(set|switch|change) [<thing>] to {mode_name:mode}"
          - "[go|use] [only] {mode} only"
          - "(go|use|only) [only] {mode}"
      - sentences:
          - "(charge|run) {details} (from|with|on|using|off|by|via) [only] [the|my|our] [excess|surplus|spare] (solar|pv|sun|sunshine|surplus|roof) [power|energy|panels|surplus|excess]"
          - "use [only] [the|my|our] [excess|surplus|spare] (solar|pv|sun|sunshine|surplus) [power|energy|panels|surplus] [to charge|for charging]"
          - "charge {details} when[ever] (the sun (shines|is (shining|out))|it is sunny|there is [enough|spare|excess] (sun|solar|surplus))"
          - "solar"
        slots: {mode: solar}
      - sentences:
          - "charge {details} (smartly|intelligently|when[ever] (it|<power>|<price>) (is|are) [the] (cheapest|lowest)|(at|in|during) the cheapest (time[s]|hours))"
        slots: {mode: smart}
      - sentences:
          - "(<switch> (off (<charger>|<charging>)|(<charger>|<charging>|it) off)|(disable|stop|deactivate) (<charger>|<charging>)) (completely|entirely|altogether|permanently|for good|indefinitely|until further notice)"
        slots: {mode: "off"}
      - sentences: ["<set> [<thing>] to always (charge|on)", "always charge [<thing>] (immediately|right away|straight away|at once|as soon as (i plug [it] in|<it_is> plugged in))"]
        slots: {mode: now}
  goal:
    data:
      - sentences: ["(set [up]|add|create|make) (a|an|another) [new] <goal>"]
        slots: {want: true}
      - sentences: ["[set] [a|the|my] {weekend:repeat} <goal> [of|to|is]"]
      - sentences:
          - "[set [up]|add|create|make|schedule|put in] [a|an|another|the|my] [new] {details} <goal> [of|to|is|as] [{13..100:percent}]"
          - "(set|schedule|program[me]|plan|prepare) [<thing>|charging]"
      - sentences:
          - "(change|move|update|adjust|raise|lower|increase|reduce|decrease|bump|push|shift|make|edit|reschedule) [up] [<the>] {details} <goal> [up|down|back] {details} to (<amount>|{25..100:percent}|<time>|<day>)"
        slots: {change: true}
  clear_goal:
    data:
      - sentences:
          - "<remove> [<the>|that|<thing> s] [current|next|existing] {details} (<goal>|[charge|charging] plan)"
          - "<remove> [<the>] ({days:repeat}|{weekend:repeat}) (<goal>|one)"
          - "<i> (do not|no longer) need (<the>|that) <goal> [any more|anymore] [,|so] <remove> (it|that)"
          - "<remove> (the|my|that) <percent> {details} [one]"
          - "<remove> [<the>] (<day>|<percent>) [s] [{part}] (one|charge)"
      - sentences: ["<remove> (all [of] [<the>]|every|both) {details} (<goal>|plans)", "<remove> [<the>] [charge|charging] (goals|targets|schedules|plans)", "<remove> everything <i> [have] (scheduled|planned|set)"]
        slots: {every_goal: true}
      - sentences: ["<i> (do not|no longer) need [<the>] <goal> [any more|anymore]"]
        slots: {doubt: true}
  skip:
    data:
      - sentences:
          - "(skip[ping]|leave out|miss [out]) [<the>] [next] {details} [<goal>|<charging>|one] [once|this time|this once]"
          - "(give [<charging>] {details} a miss|sit {details} out|take {details} off)"
          - "(ignore|bypass) {details} <goal>"
      - sentences: ["(cancel|scrap|forget [about]) tonight[s] [s] (<charging>)"]
        slots: {days_ahead: 0, part: night}
      - sentences:
          - "(<i> (do not|will not) need|no need for) <car>"
          - "(no need (to charge|for (a charge|charging))|no (charge|charging) (needed|required|necessary)|<i> do not need (to charge|a charge|charging)|do not bother charging)"
          - "<i_am> (working from home|not driving|staying [at] home|not going anywhere)"
        slots: {doubt: true}
  away:
    data:
      - sentences:
          - "[<i_am>|<it_is>|<it> will be] [going|going to be] <holiday>"
          - "[set|enable|activate|turn on|start|switch to] (holiday|vacation|away) mode [on]"
          - "(holiday[s]|vacation)"
          - "[<i_am>] <holiday> (all|this|for the) week"
          - "(suspend|pause|freeze|hold) [all] [<the>] (goals|schedule[s]|targets|reminders)"
          - "suspend [everything]"
          - "(put|pause) (everything|[all] [<the>] (goals|schedule[s])) on hold"
      - sentences: ["[<i_am>|<i> (get|come)] [coming] (back [home]|return[ing]) [on|at|by] (<day> [{part}]|in <span>)", "(<i_am> not|<i> will not be) (back|home) (until|before) <day> [{part}]"]
        slots: {until: true}
  battery:
    data:
      - sentences:
          - "[<now>] (<it>|<gauge>) [now] (<is> [now|only] [at|on|down to|sitting at|showing]|says [it is [at]]|shows|reads|reports|(has|s|is) [only] [got]) [only] <percent> [left|remaining|charged|full|battery|charge] [left] [in (it|the (battery|tank))] [<now>]"
          - "<gauge> [now] (<is> [now|only] [at|on|down to]|says|shows|reads) <any_percent> [<now>]"
          - "<it> <is> [now|only] (at|on|down to|sitting at) [<about>] {13..100:percent} [<now>]"
          - "[<the>] [current] [{car}] (battery [level]|soc|state of charge|charge level|level) [now] [at|,|=] <any_percent> [<now>]"
          - "(<car> (at|on)|sitting (at|on)) (<percent>|{25..100:percent}) [<now>]"
          - "there is [only] <percent> [left] in <car>"
          - "[<now>] ((i am|we are) [now|only] (at|on|down to)) <any_percent> [battery|charge] [<now>]"
          - "<i> [only] (have [only] [got]|got) [only] <percent> [battery|charge] [left|remaining] [<now>]"
          - "[only] <percent> [battery|charge] (left|remaining)"
          - "(set|update|correct|record) [<the>] [current] [car [s]] (battery [level|percentage]|soc|state of charge|current (level|charge)) [to|as|at] <any_percent>"
          - "[<i>] (plugged [<thing>] in|arrived [home]|got (home|back)|came (home|back)) (at|with|on) <percent> [left]"
  set_car:
    data:
      - sentences:
          - "(it is|this is|that is|<i> [have] (plugged in|connected)) [the|my|our] {car} [that is] [plugged in|(on|at|in) <charger>] [now]"
          - "[the|my|our] {car} <is> (plugged in[to]|connected [to]|on|at|in) [on|at|to|in] [<charger>] [now]"
      - sentences:
          - "(it is|this is|that is) [a|my] (guest|visitor|friend)[s] [s] [car]"
          - "[a|my] (guest|visitor|friend)[s] [s] [car] is (plugged in|charging|connected|(on|at|using) <charger>)"
          - "guest (car|mode)"
        slots: {guest: true}
  trip:
    data:
      - sentences:
          - "[<i_am>|<i> [will]] [going to|have to|need to|plan to|planning to|want to|must] (drive|driving|travel[l][ing]|going|doing|do|cover[ing]) {details} <distance> [<destination>] [{round_trip}|one way|in total]"
          - "[<i> (have [got]|got)|plan [for]|planning|prepare for|<i_am> (doing|making|taking|going on|planning)|there is] [a|an|my] <distance> [road|long] (trip|drive|journey) [<destination>] [coming up|planned] [{round_trip}]"
          - "[<i> have [got]|plan [for]|<i_am> (doing|making|taking|going on|planning)] [a|an|my] [road|long] (trip|drive|journey) [<destination>] {details} [of|,] <distance> [{round_trip}]"
          - "[<i_am>|<i> [will]] [going to|have to|need to] (drive|driving|travel[l][ing]|going|heading|off) {details} <destination> {details} [,] {details} [,] [it is|that is|which is] <distance> [away] [{round_trip}|one way|in total]"
          - "(<i_am> driving|<i> (have|need) to drive) {100..2000:distance}"
          - "[<i> have [got]] [a|an] <distance> round trip"
          - "<i> have [got] <distance> to (drive|do|go|cover)"
  limit:
    data:
      - sentences:
          - "[<set>|raise|lower|increase|reduce|keep|use] [a|<the>|<thing> [s]] {limit} {details} <charge_to> (<any_percent>|<money>)"
          - "[<set>|keep] [a] <percent> [as] [<the>|a] {limit}"
      - sentences:
          - "(<remove>|lift|turn off|switch off) [<the>|<thing> [s]] {limit}"
          - "no [more] {limit} [any more|anymore]"
        slots: {clear: true}
      - sentences: ["<remove> [all] [<the>] limits"]
        slots: {clear: true, limit: all}
      - sentences:
          - "(keep|maintain|hold) [<thing>] [charged] [to|at] (at least|a minimum of|above|over) <any_percent> [charge|battery] [in reserve|in <thing>] [at all times]"
          - "(keep|leave) <any_percent> (in reserve|as a (reserve|buffer|minimum)|spare|minimum|for emergencies)"
          - "always (keep|have|leave) [<thing>] [at] <any_percent> [charge|battery] [in reserve|in <thing>] [at all times]"
          - "(make sure|ensure) [that] <battery_level> (never|does not) (go|drop|fall|get|dip)[s|es] (below|under) <any_percent>"
          - "(never|do not) [let <battery_level>] (go|drop|fall|get|dip|be) (below|under|lower than) <any_percent>"
          - "<it> (should|must) (never|not) (go|drop|fall|be) (below|under) <any_percent>"
          - "never (below|under|less than) <any_percent>"
          - "<i> always (want|need) at least <any_percent>"
        slots: {limit: min_percent}
      - sentences:
          - "(limit|cap) (<charging>|<thing>) (to|at) (<percent>|{40..100:percent})"
          - "(limit|cap|max[imum]) [to|at|of] <percent>"
          - "only (charge|fill) [<thing>] [up] to (<percent>|{40..100:percent})"
          - "(set|change) [<the>] limit (to|at) (<percent>|{50..100:percent})"
          - "(fill|top|charge) [<thing>] [up] to <any_percent> when[ever] (it|<power>|<price>) (is|are) <cheap>"
        slots: {limit: fill_percent}
      - sentences: ["<do_not> (charge|go|fill) [<thing>] <max_percent> (<percent>|{50..100:percent})"]
        slots: {limit: fill_percent, doubt: true}
      - sentences:
          - "[<i>] ((never|do not) [want to]|will not|refuse to) (pay|spend) (more than|over|above) <money>"
          - "pay (at most|no more than|up to|a maximum of|max[imum]) <money>"
          - "(limit|cap) <price> (to|at) <money>"
          - "(allow|accept) [prices] [up to] <money>"
          - "(max[imum]|at most|no more than) ({money:cents} <cents> [<per_kwh>]|<money> <per_kwh>)"
          - "only (charge|pay) {details} (below|under|for less than|at less than|at prices (below|under)) ({money:cents} <cents>|<currency> {money:price}|{money:price} <currency>|{0..0:price}) [<per_kwh>]"
        slots: {limit: max_price}
      - sentences:
          - "<do_not> charge [<thing>] [(if|when) (it|<price>|<power>) (is|are|costs|goes)] (above|over|[for|at] more than) ({money:cents} <cents>|<currency> {money:price}|{money:price} <currency>) [<per_kwh>]"
        slots: {limit: max_price, doubt: true}
      - sentences:
          - "[set|enable|turn on|switch to|use] off peak [charging] only [mode|charging] [on]"
          - "(only use|use only|stick to|only) <off_peak>"
          - "(restrict|limit) <charging> to <off_peak>"
          - "avoid [charging (at|during|in)] <peak>"
        slots: {limit: off_peak_only, enabled: true}
      - sentences: ["(<do_not> charge [<thing>]|no charging) (at|during|in|on|when it is) <peak>"]
        slots: {limit: off_peak_only, enabled: true, doubt: true}
      - sentences:
          - "(<remove>|turn off|switch off|lift) [the] off peak (only [mode|limit|restriction|setting|rule]|limit|restriction|rule)"
          - "(turn|switch) off peak only off"
          - "allow [charging (at|during|in)] <peak> [charging] [again]"
          - "<peak> [charging] is (ok|fine|allowed) [again]"
          - "you (can|may) charge (at|during|in) <peak> [again]"
        slots: {limit: off_peak_only, enabled: false}
  undo:
    data:
      - sentences: ["undo [that|it]", "(cancel|scrap|delete|remove|clear|revert) (that|it) [again]"]
  anyway:
    data:
      - sentences: ["do it (anyway|regardless|now)"]

lists:
  round_trip: {values: [{in: "(each way|and back|there and back each way)", out: true}]}
